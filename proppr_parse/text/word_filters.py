"""What tells a new word from a frequent phrase, and from a person's name."""

from __future__ import annotations

import math
from collections import Counter
from functools import cache

from proppr_parse.text.dictionary import dictionary_file
from proppr_parse.text.word_classes import NAME_TAGS, dictionary_tags

_FUNCTION_WORDS = frozenset(
    "的地得了着过吗吧呢啊呀啦哦哈嘛呗么哟噢嗯呵哎唉哇喔嘞咯滴呐是有在和与及或而但却也都就还才又再只"
    "很太最更挺蛮越极够不没别无非未我你您他她它咱俺吾们这那哪每某各该此其啥谁几个些之所把被让给对从"
    "向往跟比为以于将会能要想可应一二两三四五六七八九十百千万亿多少真好超较刚已己正仍并若如因由当像"
    "去来到说请稍略偏咋俩乱唔系咁咪嘅"
)
_COMPLEMENTS = frozenset("完上下住出进回开起掉懂成死走见错清满光够惨遍透醒哭里中后前内时边")
_FREE_VERBS = frozenset(
    "看吃喝买做找用玩写听拿换带戴穿送问爱骂叫等搞学讲卖睡坐站跑哭笑发加变算求祝愿帮养抢唱滚"
)
_UNITS = frozenset("元号型级性年月日点岁")
"""They follow numbers and letters, which count as the edge of a run."""

FAMILY_NAMES = frozenset(
    "赵钱孙李周吴郑王冯陈蒋沈韩杨朱秦许何吕施张孔曹严华魏陶姜谢邹苏潘葛范彭鲁韦马苗俞任袁柳史唐薛雷贺"
    "倪汤罗毕郝傅齐康伍余顾孟黄穆萧尹姚邵汪毛戴宋庞熊纪舒屈项董梁杜阮贾江童颜郭梅林钟徐邱骆夏蔡田樊胡"
    "凌霍柯卢莫丁邓洪崔龚程邢裴陆翁焦侯甘武刘詹叶黎乔谭申桑尚温庄柴阎翟廖耿欧聂曾肖闫付岳赖鹿饶谷易段"
    "姬殷薄芮习朴隋丛管费裘邬靳岑宁祁阚佟窦"
)
_ALSO_FAMILY_NAMES = frozenset("金白高方石龙常文安权房边源苍木牛包关连左古景明元单车全池井")
"""Common as words, so they mark a name only before two other loose characters."""
_OF_PEOPLE = frozenset("哥姐爷叔姨嫂爸妈妹总导某氏帝帅妃君师郎")
_BEFORE_NAMES = frozenset("小老阿大")
_IN_NAMES = frozenset(
    "娜莉丽婷琳玲芳芬妮娅娟媛薇茜菲蓉颖莹雯瑶璐琪琦倩婧怡涵萱馨曦轩浩昊皓宇杰伟俊峰锋涛鹏磊斌彬辉晖翔"
    "勋坤凯霆炅晗玺斯尔姆兹茨奥逊莱蒂伦尼洛萨弗迪曼娃夫森莎"
)
"""Common in given names and in transliterations, and rare elsewhere."""
_MOST_NAME_SHARE = 0.2
_COMMON = 50
"""A word that is used this often is not doubted merely because names have its characters."""


def is_phrase(pieces: list[str]) -> bool:
    """Whether the dictionary's words `pieces` are likely to be joined by grammar alone."""
    word = "".join(pieces)
    if word[: len(word) // 2] * 2 == word or len(set(word)) == 1 or not _FUNCTION_WORDS.isdisjoint(pieces):
        return True
    if pieces[-1] in _COMPLEMENTS or pieces[0] in _FREE_VERBS | _UNITS:
        return True
    if len(pieces) == len(word):
        return False
    return not all(tag.startswith("n") or tag == "vn" for tag in dictionary_tags(pieces))


def is_name(pieces: list[str], uses: int) -> bool:
    """Whether the spelling suggests a person. It errs towards yes."""
    word = "".join(pieces)
    if word[0] in FAMILY_NAMES | _BEFORE_NAMES or word[-1] in _OF_PEOPLE or not _IN_NAMES.isdisjoint(word):
        return True
    if len(pieces) == 3 and (word[0] in _ALSO_FAMILY_NAMES or word[1] in _BEFORE_NAMES):
        return True
    if any(tag in NAME_TAGS for tag in dictionary_tags([word, *(p for p in pieces if len(p) > 1)])):
        return True
    if uses >= _COMMON:
        return False
    shares = _name_shares()
    return math.prod(shares.get(character, 0.5) for character in word) > _MOST_NAME_SHARE ** len(word)


@cache
def _name_shares() -> dict[str, float]:
    """For each character, the share of the dictionary's words with it that are names."""
    fields = dictionary_file().read_text("utf-8").split()
    words, tags = fields[0::3], fields[2::3]
    in_names = Counter("".join(word for word, tag in zip(words, tags, strict=True) if tag in NAME_TAGS))
    return {
        character: (in_names[character] + 0.2) / (n + 1) for character, n in Counter("".join(words)).items()
    }

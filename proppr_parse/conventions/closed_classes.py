"""The words that the conversions name."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKERS = words(
    "也 都 就 还 才 又 却 则 便 亦 即 而 并 且 但 故 遂 所 但是 可是 不过 然而 所以 而且 并且 于是 因而 "
    "从而 甚至 还是 则是 而是 就是 否则 要不 要不然"
)
"""GSDSimp has these as SCONJ and `mark`, adverbs among them."""
SUBORDINATORS = words(
    "如果 若 若是 要是 假如 因为 因 由于 虽然 虽 尽管 即使 就算 哪怕 为了 只要 只有 除非 既然 无论 不论 不管 "
    "一旦 不仅 不但 不光 要不是 当 每当 自从 直到 纵使 虽则 不单"
)
COORDINATORS = words("和 跟 与 及 以及 或 或者 或是 还是 要么 至 到 、")
LOCALISERS = words("上 下 里 中 内 外 前 后 以前 以后 之前 之后 之间 以内 以外 之外 以来 时")
TIME_NOUNS = words(
    "今天 明天 昨天 前天 后天 今年 明年 去年 现在 以前 以后 之前 之后 刚才 最近 当时 那时 时候 早上 上午 "
    "中午 下午 晚上 今晚 昨晚 周末 平时 后来 最后 目前 每天 每年"
)
PRO_FORMS = words("这里 那里 这儿 那儿 哪里 哪儿")
QUESTION_ADVERBS = words("怎么 为什么 如何")
PARTICLES = words("了 的 吗 吧 呢 啊 啦 嘛 呀 呗 哦 罢了 来着 而已")
VERBAL_PREPOSITIONS = words("给 用 到")
"""Before another verb, GSDSimp has these as verbs with an object."""
CAUSATIVES = words("让 叫 使 令 请 使得 要求 邀请")
SAYING_AND_THINKING = words("说 问 告诉 觉得 认为 以为 知道 听说 发现 希望 表示 感觉 相信 记得")
CLASSIFIERS = words("个 种 次 位 件 条 只 本 张 场 届 部 名 家 座 项 份 首 幅 遍 段 批 层 所 辆 台 套 款")
DATE_UNITS = words("年 月 日 号")
DEGREE_ADVERBS = words("很 太 最 更 较 挺 颇")
WITH_DEGREE_ADVERB = words("很多 很是 太平 最后 最终 最初 最近 最为 最最 最佳 更加 更为 更是 较为 颇为 挺拔")
"""Words that only seem to be a degree adverb and an adjective."""
FREELY_NEGATED = words("是 好 多 大 高 远 差 爱 受 用 看 想 会 能 要 一致 愉快")
"""不 or 没 with one of these is a phrase. With most other words, treebanks join only what is lexical."""
BEFORE_COPULA = words("不 也 都 就 则 才 又 却 亦 仍 正 更 还 只 真 且 而")

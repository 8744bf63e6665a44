"""The pattern of faces drawn with characters, in the verbose version 1 syntax of `regex`."""

_HAN_MOUTH = "皿益罒灬艹口"
# Prose is bracketed too, so a face needs a stroke that prose does not use.
_STROKE = (
    r"[[\p{S}\p{Lm}\p{M}\p{Greek}\p{Cyrillic}_*•・･‾﹏︶︿﹃ㅂㅅ皿益罒灬]"
    r"--[\p{Sc}\p{Emoji_Presentation}+~～℃]]"
)
_INSIDE = rf"""(?:[^\p{{Han}}\p{{Cc}}\p{{Cf}}\p{{Zl}}\p{{Zp}}()（）A-Za-z0-9]|[{_HAN_MOUTH}]
    |[A-Za-z0-9](?![A-Za-z0-9]))"""
_ARM = r"[╮╭╯╰ヽヾノﾉ٩۶وง୧୨ᕕᕗ┐┌┑┍↖↗σΣψφ⊂⊃っつづ✧彡︵┻━ゞ¯\\_]"
_FACE = rf"[(（](?=[^()（）]{{0,15}}?{_STROKE}){_INSIDE}{{2,16}}+[)）]"
_BRACKETED = rf"""(?P<fist>[oO]){_FACE}(?:(?P=fist)(?![A-Za-z]))?
    | {_ARM}{{0,3}}+{_FACE}(?:{_ARM}|/(?!/)){{0,5}}+"""

_EYE = r"[\^＾=＝→←⊙●◕≧≦╥ㄒπ><＞＜￣¬ಥ]"
_BARE = rf"""{_EYE}(?:[_＿﹏]{{1,6}}|[.。ω▽∀oO3wv\-]){_EYE}
    | (?P<eye>[\-TtoO0@*+;$])[_＿﹏]{{1,6}}(?P=eye)(?![A-Za-z0-9])\|{{0,3}}
    | (?:\^\^|><|＞＜|=\ =|-\ -|-[.。]-)(?![\^><=\-]) | [ㅠㅜ]{{2,8}}
    | (?:[:;]-?[)DP]|:-?\((?!\w)|Q[AwW]Q|T[A^.]T|XD{{1,6}}|[oO]rz|ORZ|OTL|OTZ)(?![A-Za-z0-9])"""

KAOMOJI = f"{_BRACKETED} | {_BARE}"

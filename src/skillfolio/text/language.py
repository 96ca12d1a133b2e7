"""Which human language a text is in, as far as telling translations apart needs."""

import re
from collections import Counter

from skillfolio.text.words import words

UNKNOWN = "unknown"
_PLAINLY_ENGLISH = 0.003

_SCRIPTS = {
    "Japanese": re.compile("[\u3040-\u30ff]"),
    "Korean": re.compile("[\uac00-\ud7a3]"),
    "Chinese": re.compile("[\u4e00-\u9fff]"),
    "Cyrillic script": re.compile("[\u0400-\u04ff]"),
    "Arabic script": re.compile("[\u0600-\u06ff]"),
    "Hebrew": re.compile("[\u05d0-\u05ea]"),
    "Greek": re.compile("[\u0370-\u03ff]"),
    "Devanagari script": re.compile("[\u0900-\u097f]"),
    "Thai": re.compile("[\u0e00-\u0e7f]"),
}
_COMMON_WORDS = {
    "English": "the and of to with when for is that this you or from if are be use it on not",
    "Spanish": "el los las del y una cuando con para que por es al si la en",
    "Portuguese": "os não uma quando com para que da dos das em ao você é ou na",
    "French": "le les des et une pour avec dans est du au vous pas sur la que",
    "German": "der die das und mit für ist nicht ein eine wenn zu den von oder auf",
    "Italian": "il gli della di che una quando con per è non del le nel dei la",
    "Dutch": "het een van en voor met niet op dat wanneer je te zijn",
    "Polish": "się nie jest dla oraz lub gdy że przez na w z",
    "Turkish": "ve bir için ile bu veya olarak değil gibi her",
    "Indonesian": "yang dan untuk dengan ini atau dari tidak pada saat",
    "Vietnamese": "và của các cho khi không được với một là",
}
# Traditional and simplified forms of frequent characters.
_TRADITIONAL, _SIMPLIFIED = "這個為時對們說與會應將務數據檢測試請開發", "这个为时对们说与会应将务数据检测试请开发"


def language_of(prose: str) -> str:
    # Each character of another script takes two bytes or more.
    if len(prose.encode()) > 1.1 * len(prose):
        letters = {name: len(script.findall(prose)) for name, script in _SCRIPTS.items()}
        if sum(letters.values()) > 0.12 * len(prose):
            return _of_script(prose, letters)
    if sum(map(prose.count, (" the ", " and ", " for "))) > _PLAINLY_ENGLISH * len(prose):
        return "English"
    word_counts = Counter(words(prose))
    hits = {name: sum(word_counts[word] for word in common.split()) for name, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    if best == "English" or hits[best] >= max(5, 1.5 * hits["English"]):
        return best if hits[best] else UNKNOWN
    return "English" if hits["English"] else UNKNOWN


def _of_script(prose: str, letters: dict[str, int]) -> str:
    # Japanese is written with Chinese characters too.
    if letters["Japanese"] * 5 > letters["Chinese"]:
        letters = letters | {"Japanese": letters["Japanese"] + letters["Chinese"]}
    best = max(letters, key=letters.__getitem__)
    if best == "Chinese" and sum(map(prose.count, _TRADITIONAL)) > sum(map(prose.count, _SIMPLIFIED)):
        return "Traditional Chinese"
    return best

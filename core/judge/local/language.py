"""Whether a text is English, by its script and its commonest words."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = _words(
    """the and of is are be been it its that this these with for from not never always when if or
    but by at on to as into than then only must should does has have use uses returns after before
    every each all any which without instead"""
)
# Common words of other languages in Latin script that are neither English nor usual in code.
_FOREIGN = _words(
    """der das und ist sind nicht ein eine einen einem einer wird werden wenn bei mit für auf von
    zu zum zur dem den nur nie immer gibt vor nach kein keine oder aus im sich auch muss wir über
    le la les des du une est sont pas ne et dans sur avec pour que qui au aux toujours jamais
    avant après lorsque quand si il être doit sans cette ce de en un à
    el los las una es está están por para con se cuando siempre nunca antes después pero más usar
    debe devuelve al y lo hay
    não uma um são em da dos na ao quando sempre deve retorna é com
    di che è della nel sono gli mai prima alla viene
    het een niet van zijn wordt worden voor bij altijd nooit als geen naar
    och är inte att som på för ikke og er til det med
    nie jest się jeśli dla przed zawsze że je když pro
    ve bir için bu ile değil yang dan tidak untuk dengan jika dari selalu
    không và của là khi được"""
)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|https?://\S+")
_WORD = re.compile(r"(?<![\w./=-])[^\W\d_]+(?![\w(/=-]|\.\w)")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u1e00-\u1eff]")
_LATIN_WORD = re.compile(r"[a-zA-Z]+")


def is_english(text: str) -> bool:
    """True unless there is evidence against it: terse notes and table rows have none either way."""
    prose = _QUOTED.sub(" ", text[:2000])
    words = _WORD.findall(prose)
    english = sum(word.lower() in _ENGLISH for word in words)
    if not prose.isascii():
        other = len(_OTHER_SCRIPT.findall(prose))
        if other > max(2 + 4 * english, len(_LATIN_WORD.findall(prose)) / 2):
            return False
    foreign = sum(w.lower() in _FOREIGN and not w.isupper() for w in words)
    accented = sum(
        len(w) > 1 and w.islower() and not w.isascii() and w not in _FOREIGN for w in words
    )
    return foreign + accented < max(2, english + 1)

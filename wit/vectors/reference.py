"""The rules of `extent` and `need` in hostkind.wit. Run it to check them against the vectors."""

import json
import re
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Unicode's White_Space. A bare str.strip() would also remove U+001C to U+001F.
WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
PATHS = ("path", "file")
OTHER_PROCESSES = (
    "process.ancestors",
    "process.ties",
    "multiplexer.clients",
    "terminal.keys",
    "display.x11",
    "display.wayland",
    "display.viewers",
)


def compile_piece(piece: str) -> re.Pattern[str]:
    # The lookahead stops `#` from giving digits back.
    source = "[0-9]+(?![0-9])".join(map(re.escape, piece.split("#")))
    return re.compile(source, re.ASCII | re.IGNORECASE)


def cover(pattern: str, text: str) -> set[int] | None:
    """The positions that the pattern's pieces cover, or None if it does not match."""
    if "*" not in pattern:
        return set(range(len(text))) if compile_piece(pattern).fullmatch(text) else None
    *pieces, last = pattern.split("*")
    covered: set[int] = set()
    end = 0
    for index, piece in enumerate(map(compile_piece, pieces)):
        found = piece.search(text, end) if index else piece.match(text)
        if not found:
            return None
        covered.update(range(*found.span()))
        end = found.end()
    found = compile_piece(last[::-1]).match(text[end:][::-1])
    return covered.union(range(len(text) - found.end(), len(text))) if found else None


def matches(pattern: str, text: str) -> bool:
    return cover(pattern, text) is not None


def mask(patterns: list[str], text: str) -> str | None:
    covers = [found for pattern in patterns if (found := cover(pattern, text)) is not None]
    if not covers:
        return None
    runs = groupby(range(len(text)), set[int]().union(*covers).__contains__)
    return "".join("".join(text[i] for i in run) if kept else "*" for kept, run in runs)


def reduce(extent: str, patterns: list[str], text: str) -> str:
    if not text or extent == "whole":
        return text
    if extent == "presence":
        return "*"
    if extent == "mask":
        trimmed = text.strip(WHITE_SPACE)
        return (mask(patterns, trimmed) or "*") if trimmed else " "
    if extent != "lines":
        raise ValueError(f"unknown extent: {extent}")
    separator = "\0" if "\0" in text else "\n"
    lines = [line for part in text.split(separator) if (line := part.strip(WHITE_SPACE))]
    if not lines:
        return " "
    masks = [masked for line in lines if (masked := mask(patterns, line))]
    return "".join(masked + separator for masked, _ in groupby(masks)) or "*"


def need_covers(need: Record, subject: str, words: list[str]) -> bool:
    name: str = need["name"]
    if subject != need["subject"] and (subject, need["subject"]) != ("path", "file"):
        return False
    if subject == "command":
        return words == name.split(" ")
    if subject not in PATHS:
        return words == [name]
    numbered = "[0-9]+".join(map(re.escape, name.split("#", 1)))
    return re.fullmatch(numbered, words[0]) is not None


def addition_covers(addition: Record, subject: str, words: list[str]) -> bool:
    both_paths = subject in PATHS and addition["subject"] in PATHS
    return bool((both_paths or subject == addition["subject"]) and words == addition["words"])


def granted(needs: list[Record], added: list[Record], probe: Record) -> str:
    """What a guest that is not trusted gets: `no`, `as-need` or `whole`."""
    subject, words = probe["subject"], probe["words"]
    if any(addition_covers(addition, subject, words) for addition in added):
        return "as-need" if subject == "system" and words[0] in OTHER_PROCESSES else "whole"
    return "as-need" if any(need_covers(need, subject, words) for need in needs) else "no"


def load(name: str) -> Any:
    return json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def main() -> int:
    results: list[tuple[Record, str, object]] = []
    for v in load("patterns.json"):
        results.append((v, "matches", matches(v["pattern"], v["text"])))
    for v in load("reduction.json"):
        results.append((v, "reduced", reduce(v["extent"], v["patterns"], v["text"])))
    grants = load("grants.json")
    for v in grants["vectors"]:
        results.append((v, "granted", granted(grants["needs"], v["added"], v["probe"])))
    failures = [(v, got) for v, field, got in results if got != v[field]]
    for v, got in failures:
        print(f"{json.dumps(v)}: got {json.dumps(got)}")
    print(f"{len(results) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""Grow a large portfolio from a small one by seeded rewriting: grow.py FOLDER OUT --size N

The result does not read as sense. It has what costs an audit time: real Markdown structure, word frequencies and file
sizes, packs with boilerplate and cross-references, and a few forks and copies among many unrelated skills.
"""

import argparse
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import yaml

SKILL_BYTES = 30_000
FORKS = 0.10
COPIES = 0.03
PACK_SIZES = (15, 70)
SUBJECT_WORDS = 8
# The commonest words carry the grammar and the usual headings, so they stay.
GRAMMAR_WORDS = 120
# Enough that two rewritings of one section share few five-word runs.
SWAPPED = 0.6

# Not a fence's language or a file's extension. Chinese and Japanese are cut into pairs of characters.
WORD = re.compile(r"((?<![A-Za-z.])(?<!```)[A-Za-z]{3,}|[\u3040-\u30ff\u4e00-\u9fff]{2})")
FRONTMATTER = re.compile(r"\A\s*---\n(.*?)\n---[^\n]*\n?", re.S)
SYLLABLES = [onset + vowel for onset in "bdfgklmnprstvz" for vowel in "aeiou"]
STATEMENTS = (
    "    {0}_{1} = {2}_{3}.get('{4}', [])\n",
    "    if not {0}_{1}:\n        raise ValueError('no {2} {3} for {4}')\n",
    "    for {0}_ in {1}_{2}:\n        {3}_{4}.append({0}_)\n",
    "    # {0} {1} before {2} {3} {4}\n",
    "    print(f'{0} {1}: {{len({2}_{3})}} {4}')\n",
    "    {0}_{1} = sorted({2}_{3}, key={4}_order)\n",
)


@dataclass(frozen=True)
class Source:
    description: str
    sections: list[str]
    subject: list[str]
    latin: bool


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    bundle: dict[str, str]
    subject: list[str]

    def files(self) -> dict[str, str]:
        description = json.dumps(self.description, ensure_ascii=False)
        return {"SKILL.md": f"---\nname: {self.name}\ndescription: {description}\n---\n\n{self.body}", **self.bundle}


Portfolio = Iterator[tuple[str, Skill]]
"""Skills, each with the name of its pack."""


def split_frontmatter(text: str) -> tuple[str, str]:
    """The description, empty where it cannot be read, and the body."""
    found = FRONTMATTER.match(text)
    if not found:
        return "", text
    try:
        description = str(yaml.safe_load(found[1])["description"])
    except (yaml.YAMLError, TypeError, KeyError, ValueError):
        description = ""
    return " ".join(description.split()), text[found.end() :]


def sections_of(body: str) -> list[str]:
    sections: list[list[str]] = [[]]
    fenced = False
    for line in body.strip().split("\n"):
        fenced ^= line.lstrip().startswith("```")
        if line.startswith("## ") and not fenced:
            sections.append([])
        sections[-1].append(line)
    # A fence left open would swallow whatever is put after it.
    if fenced:
        sections[-1].append("```")
    return ["\n".join(lines).strip() + "\n\n" for lines in sections if lines]


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


class Material:
    """What the given skills offer: descriptions, sections and a vocabulary in order of use."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.rglob("SKILL.md") if path.is_file())
        # One of each text, or the copies in the folder would weigh double.
        texts = dict.fromkeys(path.read_text(encoding="utf-8-sig", errors="replace") for path in paths)
        parts = [part for part in map(split_frontmatter, texts) if words_of(part[1])]
        if not parts:
            raise ValueError(f"{folder} holds no SKILL.md with any text to grow from.")
        counts = [Counter(words_of(f"{description} " * 5 + body)) for description, body in parts]
        users = Counter(word for count in counts for word in count)
        ranked = [word for word, _ in users.most_common()]
        self.grammar = set(ranked[: min(GRAMMAR_WORDS, len(ranked) // 20)])
        content = ranked[len(self.grammar) :]
        self.vocabulary = {latin: [word for word in content if word.isascii() == latin] for latin in (True, False)}
        self.vocabulary[True] = self.vocabulary[True] or SYLLABLES
        self.rank = {word: rank for words in self.vocabulary.values() for rank, word in enumerate(words)}
        self.sources = []
        for (description, body), count in zip(parts, counts, strict=True):
            weight = Counter({word: n * math.log(1 + len(parts) / users[word]) for word, n in count.items()})
            subject = [word for word, _ in weight.most_common() if word not in self.grammar][:SUBJECT_WORDS]
            latin = sum(map(str.isascii, count)) > 0.7 * len(count)
            self.sources.append(Source(description or " ".join(body.split()[:30]), sections_of(body), subject, latin))
        self.by_script = {
            latin: [source for source in self.sources if source.latin == latin] for latin in (True, False)
        }
        self.body_bytes = sum(len(body.encode()) for _, body in parts) / len(parts)


class Wording(dict[str, str]):
    """One author's choice of words: once replaced, a word is replaced the same way everywhere."""

    def __init__(self, material: Material, random: Random, swapped: float) -> None:
        self.material, self.random, self.swapped = material, random, swapped

    def __missing__(self, word: str) -> str:
        choice = word
        if word != word.lower():
            choice = self[word.lower()].upper() if word.isupper() else self[word.lower()].capitalize()
        elif word in self.material.rank and self.random.random() < self.swapped:
            # A word about as common, so that the frequencies stay those of real text.
            words = self.material.vocabulary[word.isascii()]
            rank = (self.material.rank[word] + 30) * (0.5 + self.random.random() * 1.2) - 15
            choice = words[int(rank) % len(words)]
        self[word] = choice
        return choice

    def substitute(self, old: list[str], new: list[str]) -> None:
        for word, choice in zip(old, new, strict=False):
            self.update({word.upper(): choice.upper(), word.capitalize(): choice.capitalize(), word: choice})

    def rewrite(self, text: str) -> str:
        parts = WORD.split(text)
        parts[1::2] = map(self.__getitem__, parts[1::2])
        return "".join(parts)


class Author:
    def __init__(self, material: Material, seed: int) -> None:
        self.material = material
        self.random = Random(seed)
        self.coined: set[str] = set()

    def coin(self) -> str:
        """A word that nothing else is called, as a product's name is."""
        while True:
            word = "".join(self.random.choices(SYLLABLES, k=self.random.randint(3, 4)))
            if word not in self.coined:
                self.coined.add(word)
                return word

    def subject(self) -> list[str]:
        words = self.material.vocabulary[True]
        return [self.coin(), *self.random.choices(words[len(words) // 50 :], k=SUBJECT_WORDS - 1)]

    def wording(self, swapped: float = SWAPPED) -> Wording:
        return Wording(self.material, self.random, swapped)

    def size(self, mean: float) -> float:
        """File sizes have a long tail."""
        return mean * self.random.lognormvariate(-0.18, 0.6)

    def prose(self, size: float, latin: bool, subject: list[str], wording: Wording) -> str:
        """Sections of several sources, all turned to one subject."""
        text = ""
        while size > 0:
            source = self.random.choice(self.material.by_script[latin])
            wording.substitute(source.subject, subject)
            sections = source.sections[1:] or source.sections
            start = self.random.randrange(len(sections))
            for section in sections[start : start + 2]:
                length = len(section.encode())
                # Stop on whichever side of the size is nearer.
                if text and length > 2 * size:
                    return text
                text += wording.rewrite(section)
                size -= length
        return text

    def script(self, size: float, subject: list[str]) -> str:
        words = subject + self.random.choices(self.material.vocabulary[True][:3000], k=40)
        text = f'"""Helpers for {" ".join(subject[:3])}."""\n'
        while len(text) < size:
            text += "\n\ndef {}_{}({}_in, {}_out):\n".format(*self.random.choices(words, k=4))
            for statement in self.random.choices(STATEMENTS, k=self.random.randint(4, 12)):
                text += statement.format(*self.random.choices(words, k=5))
            text += f"    return {self.random.choice(words)}_out\n"
        return text

    def bundle(self, latin: bool, subject: list[str], wording: Wording) -> dict[str, str]:
        if self.random.random() < 0.25:
            return {}
        # Three skills in four have a bundle, of three references and one and a half scripts on average.
        mean = max(1000, (SKILL_BYTES - self.material.body_bytes) / (0.75 * 4.5))
        files = {}
        for word in subject[1 : 1 + self.random.randint(1, 5)]:
            text = self.prose(self.size(mean), latin, subject, wording)
            files[f"references/{word}.md"] = f"# {word.capitalize()}\n\n{text}"
        for word in subject[1 : 1 + self.random.randint(0, 3)]:
            files[f"scripts/{word}_{subject[0]}.py"] = self.script(self.size(mean), subject)
        return files

    def new(self) -> Skill:
        base = self.random.choice(self.material.sources)
        subject, wording = self.subject(), self.wording()
        wording.substitute(base.subject, subject)
        name = "-".join(subject[: self.random.randint(2, 3)])
        description = wording.rewrite(base.description)
        if subject[0] not in description.lower():
            description = f"{subject[0].capitalize()}: {description}"
        opening = wording.rewrite(base.sections[0])
        rest = sum(len(section.encode()) for section in base.sections[1:])
        body = opening + self.prose(rest, base.latin, subject, wording)
        bundle = self.bundle(base.latin, subject, wording)
        if bundle:
            body += "## Files\n\n" + "".join(f"- [{Path(path).stem}]({path})\n" for path in bundle) + "\n"
        return Skill(name, description[:1024], body, bundle, subject)

    def fork(self, skill: Skill) -> Skill:
        """Some words changed, a section added, perhaps one dropped, and now and then another name."""
        wording = self.wording(self.random.uniform(0, 0.06))
        wording.substitute(skill.subject, skill.subject)
        sections = sections_of(wording.rewrite(skill.body))
        if len(sections) > 4 and self.random.random() < 0.5:
            del sections[self.random.randrange(1, len(sections) - 1)]
        latin = bool(self.material.by_script[True])
        sections.append(self.prose(len(skill.body) / 20, latin, skill.subject, self.wording()))
        name = skill.name + self.random.choice(("", "", "", "", "-v2", "-custom"))
        return replace(skill, name=name, body="".join(sections))

    def typical(self) -> Skill:
        """A skill of average size, so that a crowd of it weighs what as many unrelated skills do."""

        def oddness(skill: Skill) -> float:
            total = sum(len(text.encode()) for text in skill.files().values())
            return abs(total / SKILL_BYTES - 1) + abs(len(skill.body.encode()) / self.material.body_bytes - 1)

        return min((self.new() for _ in range(100)), key=oddness)


def mixed(material: Material, size: int, seed: int = 0) -> Portfolio:
    """Mostly new skills. Forks and copies are of skills in earlier packs."""
    author = Author(material, seed)
    random = author.random
    originals: list[Skill] = []
    while size > 0:
        pack, count = author.coin(), min(size, random.randint(*PACK_SIZES))
        house_style = author.prose(500, bool(material.by_script[True]), author.subject(), author.wording())
        boilerplate = house_style if random.random() < 0.3 else ""
        members: dict[str, Skill] = {}
        while len(members) < count:
            draw = random.random() if originals else 1
            if draw < COPIES:
                skill = random.choice(originals)
            elif draw < COPIES + FORKS:
                skill = author.fork(random.choice(originals))
            else:
                skill = author.new()
                skill = replace(skill, body=skill.body + boilerplate + hand_off(list(members), random))
            members.setdefault(skill.name, skill)
        yield from ((pack, skill) for skill in members.values())
        # Only some skills are popular enough to be taken up by others.
        originals += list(members.values())[::3]
        size -= count


def hand_off(names: list[str], random: Random) -> str:
    if not names or random.random() < 0.75:
        return ""
    line = random.choice(("See also `{}`.", "Run `{}` first.", "Afterwards, use the `{}` skill."))
    return f"## Related skills\n\n{line.format(random.choice(names))}\n"


def in_packs(skills: Iterable[Skill]) -> Portfolio:
    return ((f"pack-{number // 40}", skill) for number, skill in enumerate(skills))


def unrelated(material: Material, size: int, seed: int = 0) -> Portfolio:
    author = Author(material, seed)
    return in_packs(author.new() for _ in range(size))


def copies(material: Material, size: int, seed: int = 0) -> Portfolio:
    """The same bytes under the same name, so each needs a pack of its own."""
    skill = Author(material, seed).typical()
    return ((f"pack-{number}", skill) for number in range(size))


def near_copies(material: Material, size: int, seed: int = 0) -> Portfolio:
    """Each has another name and one changed line."""
    author = Author(material, seed)
    skill = author.typical()
    lines = skill.body.split("\n")
    plain = [at for at, line in enumerate(lines) if WORD.search(line) and not line.startswith(("#", "```"))] or [0]

    def edited() -> Skill:
        at, mark = author.random.choice(plain), author.coin()
        body = "\n".join([*lines[:at], f"{lines[at]} Check with {mark} first.", *lines[at + 1 :]])
        return replace(skill, name=f"{skill.name}-{mark}", body=body)

    return in_packs(edited() for _ in range(size))


def fillings(material: Material, size: int, seed: int = 0) -> Portfolio:
    """One template, with other subject words in the name, description, body and bundle."""
    author = Author(material, seed)
    template = author.typical()

    def filled() -> Skill:
        subject, wording = author.subject(), author.wording(swapped=0)
        wording.substitute(template.subject[:3], subject)
        fill = wording.rewrite
        bundle = {fill(path): fill(text) for path, text in template.bundle.items()}
        body = f"Work with {subject[0]}.\n\n" * (template.subject[0] not in template.body.lower()) + fill(template.body)
        return Skill(fill(template.name), fill(template.description), body, bundle, subject)

    return in_packs(filled() for _ in range(size))


KINDS: dict[str, Callable[[Material, int, int], Portfolio]] = {
    "mixed": mixed,
    "unrelated": unrelated,
    "copies": copies,
    "near-copies": near_copies,
    "fillings": fillings,
}


def write(portfolio: Portfolio, out: Path) -> Path:
    for pack, skill in portfolio:
        for relative, text in skill.files().items():
            path = out / pack / skill.name / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(errors="replace"))
    return out


def require_free(out: Path, folder: Path) -> None:
    if out.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{out} is inside {folder}, which is only read. Name a folder outside it.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ValueError(f"{out} is not an empty folder. Remove it or name another.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="skills to grow from; only read")
    parser.add_argument("out", type=Path, help="a new or empty folder")
    parser.add_argument("--size", type=int, required=True)
    parser.add_argument("--kind", choices=KINDS, default="mixed")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        require_free(options.out, options.folder)
        material = Material(options.folder)
    except ValueError as error:
        parser.error(str(error))
    write(KINDS[options.kind](material, options.size, options.seed), options.out)


if __name__ == "__main__":
    main()

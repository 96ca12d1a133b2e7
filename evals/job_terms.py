"""Write src/skillfolio/text/job_terms.tsv from three public collections of skills: job_terms.py CLONES

A line holds a number per 100,000 and the terms that so many skills use in their name or description. Each author
counts with at most three skills, and the authors in the keys of jobs.py are left out.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from rebuild import LABELS, Clone, read_sources

from skillfolio.skill.text_file import TextFile
from skillfolio.text.purpose import base_name, stated_terms
from skillfolio.text.words import terms

TABLE = Path(__file__).parents[1] / "src/skillfolio/text/job_terms.tsv"
# How each collection's paths name the author.
AUTHORS = {
    "tomevault-io/skills-registry": re.compile(r"(.+?)--"),
    "dvcrn/openclaw-skills-marketplace": re.compile(r"plugins/(.+?)--"),
    "gabrielmoreira/agent-skills-mirror": re.compile(r"mirrors/repos/(.+?)@"),
}
KEPT_FOR_TESTS = {"aiskillstore", "nvidia", "geniushtx"}
# One collection appends this to most descriptions.
FOOTER = "Use when this capability is needed."
SKILLS_AN_AUTHOR, FEWEST_SKILLS = 3, 8


def author_of(repository: str, path: str) -> str:
    match = AUTHORS[repository].match(path)
    return match[1].lower() if match else ""


def entries(clones: Path) -> Iterator[bytes]:
    pins = {pin: skills for pin, skills in read_sources(LABELS / "jobs-sources.tsv").items() if pin[0] in AUTHORS}
    left_out = {author_of(repository, path) for (repository, _), skills in pins.items() for path in skills.values()}
    for repository, commit in pins:
        clone, by_author = Clone(clones, repository), defaultdict(list)
        for path, blob in clone.tree(commit).items():
            if path.endswith("/SKILL.md"):
                by_author[author_of(repository, path)].append(blob)
        authors = sorted(by_author.keys() - left_out - KEPT_FOR_TESTS - {""})
        # Hashes are in no meaningful order, so the lowest are a random sample.
        blobs = [blob for author in authors for blob in sorted(by_author[author])[:SKILLS_AN_AUTHOR]]
        yield from clone.contents(blobs).values()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of git clones, each named owner+name")
    names = {}
    for data in entries(parser.parse_args().clones):
        fields = TextFile("SKILL.md", data).frontmatter.fields
        if "name" in fields and "description" in fields:
            names[fields["description"].value.replace(FOOTER, "").strip()] = fields["name"].value
    users = Counter(stem for text, name in names.items() for stem in {*terms(base_name(name)), *stated_terms(text)})
    rows = defaultdict(list)
    for stem, count in sorted(users.items()):
        if count >= FEWEST_SKILLS and len(stem) < 16:
            rows[round(float(f"{100_000 * count / len(names):.2g}"))].append(stem)
    TABLE.write_text("".join(f"{share}\t{' '.join(rows[share])}\n" for share in sorted(rows)[::-1]), encoding="utf-8")
    print(f"{sum(map(len, rows.values())):,} terms from {len(names):,} skills")


if __name__ == "__main__":
    main()

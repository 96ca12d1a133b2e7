"""Skills that different authors wrote for one job, and skills that only look so."""

import shutil

import pytest
from portfolios import Audit
from support import Owner, write_skill

from skillfolio.text.jobs import convert_differently, root, shared_request, stated_job


def steps(title, *lines):
    return f"# {title}\n\n## Steps\n\n" + "".join(f"{number}. {line}\n" for number, line in enumerate(lines, 1))


def write_skills(folder, skills):
    for name, (description, lines) in skills.items():
        write_skill(folder / name, description=description, body=steps(name.replace("-", " "), *lines.split("|")))
    return folder


SEARCHES = {
    "finch-search": (
        "Search the web with the Finch API and return ranked results with snippets.",
        "Send the query to Finch with your API key.|Keep the top results of the web search.|Cite each result's URL.",
    ),
    "web-lookup": (
        "Look things up on the web. Use when the user wants a web search for current news or facts.",
        "Turn the question into a short search query.|Run the search and open promising results.|Answer with sources.",
    ),
    "acme-web-search": (
        "Real-time web search through Acme. Use to search the internet for recent information.",
        "Call the search endpoint with the query.|Limit results by date if asked.|List titles, links and snippets.",
    ),
    "quokka": (
        "Private web search via a Quokka instance. Use when asked to search online.",
        "Pass the search query to the local instance.|Read the results as JSON.|Summarize the best web pages found.",
    ),
}
OTHERS = {
    "pdf-merge": (
        "Merge several PDF files into one document. Use when asked to combine or join PDFs.",
        "List the PDF files in the order given.|Append the pages of each PDF to one writer.|Save the merged PDF file.",
    ),
    "pdf-merger": (
        "Combine multiple PDFs into a single PDF. Use when the user wants to merge PDF documents.",
        "Ask which PDF comes first.|Merge them with qpdf, keeping bookmarks.|Count the pages of the combined PDF.",
    ),
    "word-to-markdown": (
        "Convert a Word document to Markdown. Use when asked to convert between Word and Markdown.",
        "Open the Word document with pandoc.|Convert headings, tables and images.|Save the Markdown file beside it.",
    ),
    "markdown-to-word": (
        "Convert Markdown files into Word documents. Use for Markdown and Word conversion.",
        "Check the Markdown for broken images.|Run pandoc with a reference Word document.|Convert every table too.",
    ),
    "rollout-plan": (
        "Plan a feature rollout: stages, owners and dates.",
        "Interview the team about the rollout's risks.|Split the feature rollout into stages.|Write the plan down.",
    ),
    "rollout-execute": (
        "Execute a feature rollout, one stage at a time.",
        "Read the stages of the rollout.|Raise the feature flag for the next stage.|Watch errors before going on.",
    ),
    "ledger-export": (
        "Export the ledger as CSV for the accountant.",
        "Select the ledger entries of the month.|Write them as CSV with a header.|Check that the totals agree.",
    ),
}
SHARED = [
    f"In stage {word}, confirm that the {word} record is complete, note who signed it off, and file the {word} copy."
    for word in [
        "intake",
        "triage",
        "approval",
        "quote",
        "order",
        "dispatch",
        "transit",
        "customs",
        "delivery",
        "return",
        "refund",
        "archive",
    ]
]
FILLINGS = {"greenhouse-guide": "Advice on running a greenhouse.", "orchard-guide": "Advice on pruning an orchard."}
NOT_CALLS = {
    "permitted": "## Permissions\n\n- May use the `ledger-export` skill\n",
    "exemplified": "## Notes\n\nName any skill in the report, for example run `ledger-export` with its flags.\n",
    "sent-away": "## Notes\n\nTo get the books out, use the separate `ledger-export` skill.\n",
}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("jobs"))
    folder = write_skills(owner.cwd / "skills", SEARCHES | OTHERS)
    for name, description in FILLINGS.items():
        write_skill(folder / name, description=description, body=steps("Guide", *(line[::-1] for line in SHARED)))
    for action in ("pause", "resume"):
        body = steps(f"{action} it", f"Now {action} the shipment.", *SHARED)
        write_skill(folder / f"shipment-{action}", description=f"Use to {action} a shipment.", body=body)
    for name, section in NOT_CALLS.items():
        body = steps(name, f"Collect the {name} notes from the shared drive.", f"Sort each {name} note by its date.")
        write_skill(folder / name, body=f"{body}\n{section}")
    return Audit(owner.json("audit", folder, "--mode", "manual", "--fail-on", "new", code=1))


def test_four_skills_for_one_job_are_one_question(audit):
    [question] = audit.proposals("quokka")
    assert question["skills"] == sorted(map(audit.id, SEARCHES))
    assert (question["action"], question["kind"], question["keeper"]) == ("defer", "possible-overlap", None)
    assert question["title"].endswith("do the same job?")
    assert question["id"] not in audit.report["gate"]["proposals"]


def test_a_sure_pair_is_a_merge_that_quotes_both_and_gives_a_request(audit):
    [merge] = audit.proposals("pdf-merge")
    assert (merge["action"], merge["skills"]) == ("merge-evaluate", [audit.id("pdf-merge"), audit.id("pdf-merger")])
    assert "“Merge several PDF files into one document”" in merge["reason"]
    assert "“Combine multiple PDFs into a single PDF”" in merge["reason"]
    assert "Both match the request “" in merge["reason"]


@pytest.mark.parametrize(
    "pair", [("word-to-markdown", "markdown-to-word"), ("rollout-plan", "rollout-execute"), FILLINGS]
)
def test_one_topic_or_template_is_not_one_job(audit, pair):
    assert audit.relation(*pair) not in {"overlap", "variant"}
    assert not {found["kind"] for found in audit.proposals(*pair)} & {"overlap", "copies"}


@pytest.mark.parametrize("name", NOT_CALLS)
def test_a_permission_an_example_or_a_referral_is_no_call(audit, name):
    assert (audit.relation(name, "ledger-export"), audit.proposals(name, "ledger-export")) == ("distinct", [])


def test_two_siblings_that_share_nearly_all_are_one_skill_with_two_modes(audit):
    [proposal] = audit.proposals("shipment-pause", "shipment-resume")
    assert (proposal["action"], proposal["kind"], proposal["verification"]) == ("merge-evaluate", "modes", "accepted")


def test_the_reviewers_list_is_ranked_and_holds_every_questioned_pair(audit):
    listed = audit.report["job_candidates"]
    assert [row["same_job"] for row in listed] == sorted((row["same_job"] for row in listed), reverse=True)
    asked = {(pair["a"], pair["b"]) for pair in audit.report["pairs"] if pair["same_job"] >= 0.08}
    assert set() < asked <= {(row["a"], row["b"]) for row in listed}


def test_a_question_is_answered_for_some_of_its_skills_and_carried_out(owner):
    folder = write_skills(owner.cwd / "skills", SEARCHES)
    [question] = owner.json("audit", folder)["proposals"]
    words = ("decide", question["id"], "--decision", "accept", "--rationale", "One is enough.", "--spare", "quokka")
    assert "Give --keep" in owner.run(*words, code=2).stderr
    assert "needs a keeper" in owner.run(*words[:-2], code=2).stderr
    assert "stays anyway" in owner.run(*words, "--keep", "quokka", code=2).stderr
    decision = owner.json(*words, "--keep", "web-lookup")
    assert decision["replacements"] == dict.fromkeys(
        ("skills:acme-web-search", "skills:finch-search"), "skills:web-lookup"
    )
    assert owner.json("audit", folder)["proposals"][0]["decision"] == "accept"

    plan = owner.json("migrate", "plan", decision["id"], "--kind", "retire", code=1)
    accepted = [word for skill in decision["replacements"] for word in ("--accept-loss", skill)]
    owner.run("migrate", "apply", plan["id"], "--yes", *accepted)
    assert sorted(path.name for path in folder.iterdir()) == ["quokka", "web-lookup"]


def test_a_rejected_question_stays_answered_when_a_member_leaves(owner):
    folder = write_skills(owner.cwd / "skills", SEARCHES)
    [question] = owner.json("audit", folder)["proposals"]
    owner.run("decide", question["id"], "--decision", "reject", "--rationale", "Different services.")
    shutil.rmtree(folder / "web-lookup")
    assert [proposal["decision"] for proposal in owner.json("audit", folder)["proposals"]] == ["reject"]


@pytest.mark.parametrize(
    ("stem", "expected"),
    [("merger", "merg"), ("builder", "creat"), ("creator", "creat"), ("planner", "plan"), ("docker", "docker")],
)
def test_root(stem, expected):
    assert root(stem) == expected


@pytest.mark.parametrize(
    ("name", "other", "differ"),
    [
        ("csv-to-json", "json-to-csv", True),
        ("md2pdf", "html2pdf", True),
        ("csv-to-json", "csv2json", False),
        ("a2a", "csv", False),
    ],
)
def test_convert_differently(name, other, differ):
    assert convert_differently(name, other) is differ


def test_a_shared_request_has_only_words_that_both_skills_offer():
    ours = 'Writes release notes. Use when asked to "draft the changelog" or "announce a launch".'
    assert shared_request("notes", ours, "changelog", "Drafts a changelog from commits.") == "draft the changelog"
    assert shared_request("notes", ours, "taxes", "Files a tax return.") == ""
    assert stated_job(ours) == "Writes release notes"


def test_a_converter_and_its_reverse_are_no_copies_even_from_one_template(owner):
    for source, target in (("csv", "json"), ("json", "csv")):
        body = steps("Convert", f"Read the {source} file.", f"Write the {target} file.", *SHARED[:4])
        write_skill(owner.cwd / f"{source}-to-{target}", description=f"Convert {source} to {target}.", body=body)
    assert owner.json("compare", "csv-to-json", "json-to-csv")["relation"] == "sibling"


def test_one_name_in_two_languages_is_no_translation(owner):
    write_skill(
        owner.cwd / "a", name="documentation", description="Generate documentation.", body=steps("Docs", *SHARED)
    )
    korean = "# 문서\n\n" + "\n\n".join(
        f"## 규칙 {number}\n\n문서는 짧고 분명하게 쓰고 독자를 먼저 생각한다." for number in range(9)
    )
    write_skill(owner.cwd / "b", name="documentation", description="글쓰기 안내.", body=korean, fields="license: MIT\n")
    assert owner.json("compare", "a", "b")["relation"] != "translation"


def test_a_skill_past_a_full_cluster_is_still_asked_about(owner):
    words = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "jetty"]
    for at, word in enumerate(words):
        lines = [
            f"{word} {' '.join(words[at:] + words[:at][::-1])[::-1][at:]}",
            f"Search the {word} web for {word} results.",
        ]
        description = f"Search the web with {word}. Use for a web search {word}."
        write_skill(
            owner.cwd / "skills" / f"{word}-web-search", description=description, body=steps("Web search", *lines)
        )
    report = owner.json("audit", "skills")
    assert len({skill for proposal in report["proposals"] if proposal["gain"] for skill in proposal["skills"]}) == 10


def test_the_wiki_keeps_what_each_skill_says_it_does(owner):
    owner.run("audit", write_skills(owner.cwd / "skills", SEARCHES), "--wiki", "wiki")
    [page] = (owner.cwd / "wiki/_staging/proposals").glob("p-*.md")
    assert sum(stated_job(description) in page.read_text() for description, _ in SEARCHES.values()) >= 2

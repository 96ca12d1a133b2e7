"""A few skills, and the way from an audit of them to a plan."""

from support import write_skill

DESCRIPTION = 'Exports invoices from the ledger to CSV. Use when asked to "export invoices" or "reconcile the ledger".'
BODY = """# Invoice export

## Steps

1. Open the ledger and select every invoice that was issued in the period.
2. Convert each amount to the reporting currency at the rate of its day.
3. Write one row for each invoice, sorted by number, to a CSV file.
4. Compare the sum of the rows with the ledger's control total.

## Output

A CSV file with the columns number, customer, currency, amount and due date.
Tell the accountant which invoices were skipped, and for what reason.

## Risks

Never change an invoice that is already booked, even if it looks wrong.
"""
EXTRA = "\n## Credit notes\n\nList refunds apart, with a negative amount and the original's number.\n"
SCRIPT = {"scripts/export.py": "print('rows')\n"}


def invoices(folder, name=None, extra="", files=SCRIPT, description=DESCRIPTION, **more):
    return write_skill(folder, name, description, BODY + extra, files=files, **more)


def accepted(owner, *audit, keep=None, kind=None, cwd=None, answer="accept"):
    """The id of a decision that accepts the best proposal, or the best of a kind."""
    proposals = owner.json("audit", *audit, cwd=cwd)["proposals"]
    proposal = next(proposal for proposal in proposals if kind in {None, proposal["kind"]})
    choice = ["--keep", keep] if keep else []
    arguments = ("--decision", answer, "--rationale", "One is enough.", "--owner", "tester", *choice)
    return owner.json("decide", proposal["id"], *arguments, cwd=cwd)["id"]


def planned(owner, *audit, kind="retire", keep="invoice-export", blocked=False):
    """The plan for the best proposal, which must be blocked or not."""
    return owner.json("migrate", "plan", accepted(owner, *audit, keep=keep), "--kind", kind, code=int(blocked))


def standing(owner):
    return owner.json("decisions")["decisions"][-1]["standing"]


def losses(plan, blocking=True):
    return {(loss["kind"], loss["what"]) for loss in plan["losses"] if loss["blocking"] == blocking}


def accept_all(plan):
    return [word for name in plan["regressions"] for word in ("--accept-loss", name)]

"""From what was read in a skill to its three ratings. The first level that fits wins."""

from skillfolio.checks.facts.code.scripts import scripts
from skillfolio.checks.facts.package.frontmatter import names_no_task
from skillfolio.checks.ratings.behaviour import Effects, Stops, WorkSplit
from skillfolio.checks.ratings.interface import Interface
from skillfolio.checks.ratings.page import SearchablePage
from skillfolio.checks.ratings.rating import UNDETERMINED, Cap, Composability, Determinism, Rating, Visibility, rating
from skillfolio.text.display import listed

# In bytes, so that a few Chinese characters are enough.
_SHORTEST_PURPOSE = 20
_FEWEST_SECTIONS = 4
# In characters of prose. More than this is guidance, whichever verbs it uses.
_LONGEST_ROUTINE = 2000
_MOST_UNORDERED_COMMANDS = 3
_MANY_JUDGMENTS = 3


def _is_brief(page: SearchablePage) -> bool:
    return sum(map(len, page.lines)) <= _LONGEST_ROUTINE


def visibility(page: SearchablePage, contract: Interface, work: WorkSplit) -> Rating:
    output = contract.output
    parts = {
        "triggers": contract.triggers,
        "declared inputs": contract.inputs,
        "numbered steps": contract.steps,
        "constraints": contract.constraints,
        "an output format": output.format,
        "examples": contract.examples,
        "scope boundaries": contract.scope,
    }
    present, absent = ([name for name, found in parts.items() if bool(found) == wanted] for wanted in (True, False))
    if output.format and not output.shown:
        absent.append("a sample of its output")
    if not absent and len(page.description.encode()) >= _SHORTEST_PURPOSE:
        return rating(Visibility.EXCELLENT, f"It has {listed(present, 8)}.", *parts.values())
    has = f"It has {listed(present, 8)}, but lacks" if present else "It lacks"
    account = f"{has} {listed(absent, 8)}." if absent else ""
    opening = next(
        (page.quote("its opening", at) for at, line in enumerate(page.file.lines, 1) if line.strip("- ")), None
    )
    cited = (page.cite_field("its description") or opening, contract.steps, contract.inputs, output.format)
    cap = None if output.format else Cap.NO_OUTPUT_FORMAT
    if len(page.description.encode()) < _SHORTEST_PURPOSE or names_no_task(page.description):
        return rating(Visibility.POOR, f"No description makes its purpose clear. {account}".strip(), *cited, cap=cap)
    workflow = contract.steps or (work.commands and work.scripted)
    declared = sum(map(bool, (contract.inputs, output.format, contract.examples)))
    if workflow and declared > 1:
        return rating(Visibility.GOOD, account, *cited, cap=cap)
    takes, gives = contract.inputs or contract.named_input, output.format or contract.named_result
    if contract.steps and takes and gives:
        reason = f"{account} What it takes and gives is said, if only in passing."
        return rating(Visibility.GOOD, reason, *cited, takes, gives, cap=cap)
    has_steps_in_prose = contract.steps and not work.sample and (takes or gives or not _is_brief(page))
    if has_steps_in_prose or (takes and gives and declared):
        reason = f"{account} Its prose may give the rest, so it is Good or Moderate."
        return rating(UNDETERMINED, reason, *cited, takes, gives, cap=cap)
    guides = page.blocks or contract.inputs or output.format or len(page.sections) >= _FEWEST_SECTIONS
    if workflow or guides:
        return rating(Visibility.MODERATE, account, *cited, cap=cap)
    return rating(Visibility.POOR, f"It gives no workflow to follow. {account}", *cited, cap=cap)


def determinism(page: SearchablePage, contract: Interface, work: WorkSplit, effects: Effects, stops: Stops) -> Rating:
    judgment = next(iter(work.judgments), None)
    thinking = work.prose or work.making or judgment or work.reasoning
    cap = Cap.SYNTHESIZED_PROSE if work.prose else None
    # One verb of judgment among many commands is an aside; in a short skill it is the point.
    incidental = len(work.judgments) <= min(len(page.blocks) // 4, 2) and not (work.reasoning and judgment)
    runs_itself = (work.commands and work.scripted) or work.fixed
    is_routine = incidental and (work.fixed or not work.reasoning or len(page.sections) < 8)
    if runs_itself and is_routine and not (work.prose or work.making):
        return _scripted(page, contract, work, effects, stops)
    tool = (work.commands if work.scripted or contract.steps else None) or effects.service
    if tool and thinking and (work.scripted or not work.sample):
        product = "writes the result in its own words" if work.prose else "does the rest by judgment"
        reason = f"Some steps are commands or tool calls, and the model {product}."
        return rating(Determinism.MIXED, reason, tool, thinking, work.live_data, cap=cap)
    if contract.output.shown and contract.steps and _is_brief(page) and not thinking:
        reason = "The model follows set steps into a set format, and is asked for no judgment."
        return rating(Determinism.MOSTLY, reason, contract.steps, contract.output.format, work.rewording)
    if contract.output.shown or (contract.steps and (contract.output.format or work.rubric)):
        reason = "The model produces the result, within a set format or a rubric."
        guard = contract.output.format or work.rubric
        return rating(Determinism.MIXED, reason, thinking, guard, work.live_data, cap=cap)
    cited = thinking or work.sample or page.cite_field("its description")
    is_free = work.prose or work.sample or len(work.judgments) >= _MANY_JUDGMENTS
    structure = tool or contract.output.format or (None if is_free else contract.steps or work.commands)
    if structure or (scripts(page.skill) and not work.sample):
        reason = "It has steps, tools or a format, but does not show how much of the result they fix."
        return rating(UNDETERMINED, reason, structure, cited, cap=cap)
    reason = "The model produces the result, and neither commands nor a template hold it in place."
    return rating(Determinism.NON, reason, cited, work.live_data, cap=cap)


def _scripted(page: SearchablePage, contract: Interface, work: WorkSplit, effects: Effects, stops: Stops) -> Rating:
    menu = not work.fixed and len(page.blocks) > _MOST_UNORDERED_COMMANDS
    variations = {
        "the model words or sorts the result": work.rewording or next(iter(work.judgments), None),
        "they act on outside state that changes between runs": (
            work.live_data or effects.service or (effects.change if effects.compounds else None)
        ),
        "the user's answers steer them": stops.question,
        "the model chooses among them": work.commands if menu else None,
        "the model adapts code around them": None if work.fixed else work.sample,
    }
    if reasons := [reason for reason, found in variations.items() if found]:
        reason = f"Fixed commands do the work, but {listed(reasons, 5)}."
        return rating(Determinism.MOSTLY, reason, work.commands or work.fixed, *variations.values())
    if work.open_step or not (work.fixed or _is_brief(page)):
        reason = "It runs commands, but does not show that they do all the work."
        return rating(UNDETERMINED, reason, work.commands or work.fixed, work.open_step)
    reason = "Fixed commands or rules do the work, and no step is left to the model's judgment."
    return rating(Determinism.DETERMINISTIC, reason, work.commands, work.fixed)


def composability(page: SearchablePage, contract: Interface, work: WorkSplit, effects: Effects, stops: Stops) -> Rating:
    output = contract.output
    cap = Cap.WAITS_FOR_APPROVAL if stops.approval else None
    if stops.always:
        return rating(Composability.LOW, "It waits for a person's approval before it goes on.", stops.approval, cap=cap)
    is_tooled = (work.commands and work.scripted) or (effects.service and not work.sample)
    if not (output.format or is_tooled or effects.hand_off):
        hint = None if work.sample else contract.named_result or contract.steps or work.commands or effects.change
        if hint:
            reason = "It has steps or effects, but does not say what they leave for a later step."
            return rating(UNDETERMINED, reason, hint, stops.approval, cap=cap)
        reason = "It gives guidance, and defines no result that a later step could take up."
        return rating(Composability.LOW, reason, page.cite_field("its description"), stops.approval, cap=cap)
    tool = next(iter(effects.tools.values()), None)
    limits = {
        "in some cases it waits for approval": stops.approval,
        "it asks the user questions": stops.question,
        "a second run would repeat its changes": effects.change if effects.compounds else None,
        "it depends on an outside tool": tool,
    }
    reasons = [reason for reason, found in limits.items() if found]
    if not output.machine_readable:
        reasons.insert(0, "its output is for people to read" if output.format else "its output has no set form")
    if reasons:
        cited = (output.format or contract.named_result or work.commands, *limits.values(), effects.hand_off)
        return rating(Composability.MODERATE, f"It can be chained, but {listed(reasons, 5)}.", *cited, cap=cap)
    state = "its changes can be repeated" if effects.change else "nothing shows that it changes state"
    reason = f"Its output is machine-readable, it waits for nobody, and {state}."
    return rating(Composability.HIGH, reason, output.format, contract.inputs, effects.change, effects.hand_off)

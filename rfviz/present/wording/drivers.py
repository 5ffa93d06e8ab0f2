"""What the clusters merely follow, and the remedy."""

from rfviz import text
from rfviz.assess.drivers import Driver, Kind
from rfviz.present.wording import BY_NUMBER, Who
from rfviz.table.labels import Labels

_TAKE_OUT = "Take those differences out"
# By kind: what it is called, and its remedy unless that is to cluster without some columns.
_WORDS: dict[Kind, tuple[str, str]] = {
    "repeats": ("a few repeated rows", "Count each only once"),
    "answering": ("a way of answering", "Leave them out"),
    "missing": ("what was missing", "Leave out the incomplete rows"),
    "batch": ("a batch", _TAKE_OUT),
    "date": ("the date", _TAKE_OUT),
    "site": ("the site", _TAKE_OUT),
    "row_order": ("the order of the rows", _TAKE_OUT),
    "column": ("one column", ""),
    "level": ("the overall level", "Compare shapes, not levels"),
}


def remedy(driver: Driver) -> str:
    """Return the words on the button that makes the driver's changes, if it has any."""
    if n_columns := len(driver.changes.get("roles", ())):
        several = f"those {n_columns} columns" if driver.kind == "missing" else "them"
        return f"Cluster without {several if n_columns > 1 else 'it'}"
    return "Leave it in" if driver.is_handled else _WORDS[driver.kind][1] if driver.changes else ""


def remedied(driver: Driver, label: Labels) -> str:
    """Say what the remedy has done."""
    subject = _WORDS[driver.kind][0]
    done = f"The effect of {subject} is {'back in' if driver.is_handled else 'now taken out'}."
    if names := label.of(driver.changes.get("roles", ())):
        done = f"{text.listing(names)} no longer shape{'s' * (len(names) == 1)} the clusters."
    return f"{done} The number of clusters follows the new suggestion."


def sentence(driver: Driver, label: Labels, who: Who = BY_NUMBER) -> str:
    name, *copies = label.of(driver.columns) or [""]
    shares = list(map(text.percent, driver.shares))
    which = who(driver.clusters)
    they_are = text.opening(who.are(driver.clusters))
    how = "The clusters follow" if len(driver.clusters) == 2 else "The clusters are split by"
    match driver.kind:
        case "repeats":
            distinct = text.count(driver.count, "distinct row")
            return f"{they_are} only {distinct}, repeated many times."
        case "answering":
            return (
                f"{they_are} mostly people who gave the same answer throughout, which is a way of "
                "answering more than an opinion."
            )
        case "missing":
            return f"{text.opening(which)} may mostly reflect what was missing: " + (
                f"{name} was filled in for {shares[0]} of its rows, and for {shares[1]} of the "
                "others."
                if driver.columns
                else f"{shares[0]} of its values were filled in, against {shares[1]} in the others."
            )
        case "batch" if driver.is_handled:
            return (
                f"The measurements differed from batch to batch ({name}). That was taken out first."
            )
        case "batch":
            return (
                f"The clusters follow {name}, so they may reflect the batch: how the rows were "
                "collected or measured, and not what they are."
            )
        case "date":
            return (
                f"The clusters follow the date ({name}): either things changed, or the way of "
                "measuring them did."
            )
        case "site":
            return (
                f"The clusters follow the site ({name}): the samples of each resemble one another, "
                f"so the evidence is {text.count(driver.count, 'site')} and no more."
            )
        case "row_order":
            return (
                "The clusters follow the order of the rows in the file. That is harmless if the "
                "file is sorted by what you are looking for; otherwise something drifted, or files "
                "were joined."
            )
        case "column" if driver.is_one_fact:
            return (
                f"{how} one fact that {len(driver.columns)} columns repeat "
                f"({text.listing([name, *copies], 3)}), so it weighs more than any other."
            )
        case "column":
            what = f"{name} and its near-copies ({text.listing(copies, 4)})" if copies else name
            return (
                f"{how} {what}: clustered again without {'them' if copies else 'it'}, the rows no "
                "longer part that way."
            )
    return (
        f"The clusters differ mostly in overall level: {shares[0]} of the columns are higher in "
        f"{which}. That can be the finding itself, or only size, dilution or generous "
        "rating."
    )

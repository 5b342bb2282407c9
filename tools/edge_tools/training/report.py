"""Results in words."""

from edge_tools.training.measures import Measures, Outcome


def duration(seconds: float) -> str:
    return (
        f"{seconds:.0f} s"
        if seconds < 120
        else f"{seconds / 60:.0f} min"
        if seconds < 7200
        else f"{seconds / 3600:.1f} h"
    )


def in_words(outcome: Outcome) -> list[str]:
    missed = outcome.events - outcome.caught
    lines = [f"catches {outcome.caught} of {outcome.events} events, and misses {missed}"] if outcome.events else []
    if outcome.caught:
        lines.append(
            f"typically {outcome.delay_s:.2f} s after the start, with {outcome.share_seen:.0%} of the event seen"
        )
    if outcome.merged:
        lines.append(f"but {outcome.merged} came too soon after another to get an alert of their own")
    counted = f"{outcome.false_alarms} in {duration(outcome.quiet_s)} of quiet"
    return [*lines, f"gives {outcome.false_per_hour:.1f} false alarms an hour ({counted})"]


def paper_measures(measures: Measures) -> str:
    return f"ROC area {measures.roc_area:.3f}, NTtoD {measures.nttod_at(0.1):.3f} at 10% false positives"


def indented(lines: list[str]) -> str:
    return "\n".join(f"  {line}".rstrip() for line in lines)

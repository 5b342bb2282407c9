"""Times and names as a person reads them."""

from edge.messages import Message


def clock(seconds: float) -> str:
    """As m:ss.cc or h:mm:ss.cc, which `--from` and `--to` take back."""
    minutes, hundredths = divmod(round(max(seconds, 0) * 100), 6000)
    head = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{head}:{hundredths / 100:05.2f}"


def event_name(event: Message) -> str:
    """With its zone, as `--event` takes it."""
    return f"{event['name']}:{event['zone']}" if "zone" in event else str(event["name"])


def printable(text: str) -> str:
    """Names come from people and logs from anywhere; neither may steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

"""The names of what a detector can find."""

import difflib
from collections.abc import Sequence

from edge.errors import InputError
from edge.settings.zones import plain_class

COCO = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,parking meter,"
    "bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,tie,suitcase,frisbee,"
    "skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,"
    "cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,"
    "potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,cell phone,microwave,oven,toaster,sink,"
    "refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush"
)


def default_names(count: int) -> list[str]:
    """For a model that names no classes: COCO's if it has as many, and otherwise numbers."""
    coco = COCO.split(",")
    return coco if count == len(coco) else [str(number) for number in range(count)]


def class_numbers(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where each wanted class, given by name in any letter case or by number, is among `names`."""
    numbers = {str(number): number for number in range(len(names))}
    numbers |= {plain_class(name): number for number, name in enumerate(names)}
    wanted = [part for name in wanted for part in ([name] if plain_class(name) in numbers else name.split(","))]
    for name in wanted:
        if plain_class(name) not in numbers:
            close = difflib.get_close_matches(plain_class(name), names, n=1)
            hint = f'did you mean "{close[0]}"?' if close else f"choose with --class from {', '.join(names[:80])}"
            raise InputError(f'it has no class "{name}": {hint}')
    return sorted({numbers[plain_class(name)] for name in wanted})

from collections.abc import Callable

# Takes the stage and the share of it that is done. It may raise, which is how a run is cancelled.
Progress = Callable[[str, float], None]


def silent(stage: str, share: float) -> None:
    pass

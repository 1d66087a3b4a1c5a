"""What can be trained."""

from dataclasses import dataclass, replace
from itertools import groupby

from scoring.models.targets import MAIN, Target
from scoring.papers.catalogue import NETWORKS
from scoring.text import Label
from scoring.text import gettext_lazy as _
from scoring.trunk.extractors import PIXELS, PROFILE, trunk_of


@dataclass(frozen=True)
class Recipe:
    name: str
    extractors: tuple[str, ...]
    description: Label
    target: Target = MAIN
    # What fitting's checks may move a kernel's score by, as a root mean square. Each changes many things at once.
    kernel_movement: float = 0.08

    def suits(self, target: Target) -> bool:
        return target == MAIN or self.name == DEFAULT or not (self.is_network or target.in_profile)

    def aimed_at(self, target: Target) -> "Recipe":
        return replace(self, target=target, extractors=(PROFILE,) if target.in_profile else self.extractors)

    @property
    def parameters(self) -> int:
        if self.is_network:
            return NETWORKS[self.name].parameters
        return sum(trunk_of(own[0]).parameters for own in self.by_trunk)

    @property
    def by_trunk(self) -> list[tuple[str, ...]]:
        return [tuple(own) for _, own in groupby(self.extractors, trunk_of)]

    @property
    def is_network(self) -> bool:
        """One of the papers', trained end to end, rather than a head on the frozen trunk."""
        return self.name in NETWORKS

    def can_start_from(self, other: "Recipe") -> bool:
        return self == other if self.is_network else not other.is_network


DEFAULT = "fast"
RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("fast", ("standard",), _("One pass of the frozen trunk")),
        Recipe("accurate", ("standard", "tight-mirrored"), _("A second pass, on a tighter and mirrored crop")),
        # Its trunk minds a single change less. At this, one moves it as far as it does a kernel on the first trunk.
        Recipe(
            "best",
            ("standard", "large"),
            _("A second, larger trunk, which is a download of 1.3 GB"),
            kernel_movement=0.1,
        ),
        *(Recipe(name, (PIXELS,), entry.description) for name, entry in NETWORKS.items()),
    )
}
# The names in a card's settings and in an experiment's budget.
SETTINGS = {
    "head": _("head"),
    "features": _("features"),
    "tolerance": _("tolerance"),
    "penalty": _("penalty"),
    "base_weight": _("base weight"),
    "start": _("start"),
    "preset": _("preset"),
    "size": _("size"),
    "filter": _("filter"),
    "crop": _("crop"),
    "loss": _("loss"),
    "augment": _("augment"),
    "frozen": _("frozen"),
    "optimiser": _("optimiser"),
    "rate": _("rate"),
    "schedule": _("schedule"),
    "last_layer_rate": _("last layer rate"),
    "weight_decay": _("weight decay"),
    "batch": _("batch"),
    "epochs": _("epochs"),
    "steps": _("steps"),
    "patience": _("patience"),
    "folds": _("folds"),
    "score_range": _("score range"),
    "seed": _("seed"),
    "photos": _("photos"),
    "transfer_epochs": _("transfer epochs"),
    "transfer_folds": _("transfer folds"),
    "repeats": _("repeats"),
}

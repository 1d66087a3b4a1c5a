from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    name: str
    views: tuple[str, ...]
    description: str


TRUNK_PARAMETERS = 92_884_224
DEFAULT = "fast"
RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("fast", ("standard",), "One pass of the frozen trunk"),
        Recipe("accurate", ("standard", "tight-mirrored"), "A second pass, on a tighter and mirrored crop"),
    )
}

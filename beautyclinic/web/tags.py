from django import template

register = template.Library()


@register.filter
def figure(value: float | None, digits: int = 2) -> str:
    return "\N{EN DASH}" if value is None or value == "" else f"{value:z.{digits}f}".replace("-", "\N{MINUS SIGN}")


@register.filter
def signed(value: float | None, digits: int = 2) -> str:
    return ("+" if value and round(value, digits) > 0 else "") + figure(value, digits)


@register.filter
def percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


@register.inclusion_tag("charts/votes.html")
def votes_chart(shares: list[float], label: str) -> dict[str, object]:
    tallest = max(*shares, 0.4)
    bars = [
        {
            "level": level,
            "share": share,
            "x": 60 * level - 30,
            "left": 60 * level - 54,
            "top": round(100 - 80 * share / tallest, 1),
            "height": round(80 * share / tallest, 1),
        }
        for level, share in enumerate(shares, start=1)
    ]
    return {"bars": bars, "label": label}


@register.inclusion_tag("charts/scale.html")
def score_scale(score: float, low: float, high: float) -> dict[str, object]:
    def x(value: float) -> float:
        return round(60 * value - 30, 1)

    return {
        "score": x(score),
        "low": x(low),
        "high": x(high),
        "ticks": [(level, x(level)) for level in range(1, 6)],
    }

"""What the opening page says about its lab."""


def only_the_right_slope_passes_through_the_point(page):
    point = page.says("Drag the circled point to $({}, {})$")
    assert page.says("pass through the point ({}, {})?") == point
    [right] = page.says("- [x] {}")
    [wrong] = page.says("- [ ] {} That line passes")
    assert page.shows("first_lab", w=right, point=point) == [*point, 0]
    assert page.shows("first_lab", w=wrong, point=point)[-1] > 1


def the_line_starts_below_the_point(page):
    x, y, miss = page.shows("first_lab")
    page.confirm("a circled point at ({}, {}).", x, y)
    assert 0 < miss < y

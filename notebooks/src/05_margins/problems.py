"""Chapter 5's problems on paper."""

import math
from fractions import Fraction

from mlbook.problems.authoring import (
    Bank,
    Choice,
    Number,
    Plot,
    Question,
    matching,
    table,
    terms,
    tex,
)

bank = Bank()

LINEAR = ["x_1", "x_2", ""]
NAMES = ["A", "B", "C", "D"]
HARD = r"""The hard-margin SVM minimises $\|\mathbf w\|^2$ with every $y_if(\mathbf x_i) \ge 1$,
where $f(\mathbf x) = \mathbf w^\top\mathbf x + w_0$. Its margin is the distance from the boundary
to the nearest point."""
WHOLE_STREET = "That is the width of the whole street. The margin is half of it."


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def along(start, times, direction):
    return tuple(a + times * step for a, step in zip(start, direction, strict=True))


def data_table(X, y, names=NAMES):
    labels = [f"${label:+}$" for label in y]
    return table(["point", *names[: len(y)]], ["input", *X], ["label", *labels])


def signed_scores(X, y, w, w0):
    return [label * (dot(w, x) + w0) for x, label in zip(X, y, strict=True)]


@bank.kind("5.1", minutes=6)
def distance_and_margin(rng):
    """Distance and margin."""
    scale = rng.choice([1, 2])
    w = [scale * size * rng.choice([-1, 1]) for size in rng.shuffled([3, 4])]
    w0, X = rng.integer(-9, 9), [tuple(rng.integers(-3, 4, 2)) for _ in range(4)]
    f, length = [dot(w, x) + w0 for x in X], 5 * scale
    y = [1 if value > 0 else -1 for value in f]
    rng.require(w0 and all(f) and sum(y) == 0 and len({abs(value) for value in f}) == 4)
    above, below = min(v for v in f if v > 0), max(v for v in f if v < 0)
    z, asked = min(above, -below), rng.choice(i for i in range(4) if f[i] not in (above, below))
    best = Fraction(above - below, 2 * length)

    def slips(size):
        return {
            r"That is a score. Divide it by $\|\mathbf w\|$ to get a distance.": size,
            r"Divide by $\|\mathbf w\|$, not by its square.": Fraction(size, length**2),
        }

    working = table(
        ["point", *NAMES], ["score", *f], ["distance", *(Fraction(abs(v), length) for v in f)]
    )
    return Question(
        rf"""A classifier has the score $f(\mathbf x) = {terms([*w, w0], LINEAR)}$. Its margin is
        the distance from its boundary to the nearest point. {data_table(X, y)}""",
        [
            Number(
                f"How far is {NAMES[asked]} from the boundary?",
                Fraction(abs(f[asked]), length),
                slips=slips(abs(f[asked])),
            ),
            Number("Find the margin.", Fraction(z, length), marks=2, slips=slips(z)),
            Number(
                "Only the intercept may change, and the classes must stay separated. Find the "
                "largest possible margin.",
                best,
                marks=2,
                slips={"That is the whole gap between the classes. Each side gets half.": 2 * best},
            ),
        ],
        rf"""The weights have length $\sqrt{{{w[0] ** 2} + {w[1] ** 2}}} = {length}$, and a distance
        is $|f(\mathbf x)|/{length}$.
        {working}
        Every point is on its correct side, so the margin is the smallest distance,
        ${tex(Fraction(z, length))}$.

        The innermost scores of the two classes are ${below}$ and ${above}$. The intercept moves
        both alike, and does best by putting zero halfway between them. The margin is then
        ${above - below}/(2 \cdot {length}) = {tex(best)}$.""",
        given={"X": X, "y": y, "w": w, "w0": w0, "asked": asked},
    )


@bank.kind("5.2", minutes=8)
def hard_margin(rng):
    """The hard margin of four points."""
    normal = tuple(size * rng.choice([-1, 1]) for size in rng.choice([(1, 1), (1, 2), (2, 1)]))
    edge, squared = (-normal[1], normal[0]), dot(normal, normal)
    foot, depth, side = rng.integers(-2, 2, 2), rng.integer(1, 2), rng.choice([-1, 1])
    pair = along(foot, -1, edge), along(foot, rng.integer(1, 2), edge)
    lone = along(foot, depth, normal)
    spare = along(lone, 1, rng.integers(-3, 3, 2))
    rng.require(dot(spare, normal) > dot(lone, normal))
    rng.require(all(abs(value) <= 5 for point in (*pair, lone, spare) for value in point))
    k = Fraction(2 * side, depth * squared)
    w, w0 = along((0, 0), k, normal), -side - k * dot(normal, foot)
    X = rng.shuffled([*pair, lone, spare])
    y, name = [-side if x in pair else side for x in X], dict(zip(X, NAMES, strict=True))
    margin = depth * math.sqrt(squared) / 2
    plot = Plot((-9.5, 9.5), (-6.2, 6.8), "x₁", "x₂", range(-8, 9, 2), range(-6, 7, 2))
    for x, label in zip(X, y, strict=True):
        plot.points([x[0]], [x[1]], style=int(label > 0)).label(*x, name[x])
    ends = " and ".join(sorted(name[x] for x in pair))
    return Question(
        f"""{HARD} {data_table(X, y)} {plot.markdown("The four points of the table.")}""",
        [
            Choice("Which point is not a support vector?", name[spare], choices=NAMES),
            Number(
                "Find $(w_1, w_2, w_0)$.",
                (*w, w0),
                marks=3,
                slips={
                    "The signs are swapped: $f$ is positive on the $+1$ side.": (-w[0], -w[1], -w0)
                },
            ),
            Number(
                "Find the margin.",
                margin,
                slips={WHOLE_STREET: 2 * margin},
                follow=lambda _, f: 1 / math.hypot(*f[:2]),
            ),
        ],
        rf"""The widest street is at right angles to the shortest link between the two classes'
        convex hulls. That link runs from {name[lone]} to ${tex(foot)}$, on the segment between
        {ends}. So those three lie on the street's edges, and $\mathbf w = k\,{normal}$ for some
        $k$. The scores at the two ends of the link are

        $${terms([dot(normal, foot), 1], ["k", "w_0"])} = {-side}, \qquad
        {terms([dot(normal, lone), 1], ["k", "w_0"])} = {side}.$$

        So $k = {tex(k)}$, $\mathbf w = {tex(w)}$ and $w_0 = {tex(w0)}$. The point {name[spare]} has
        $z = {tex(side * (dot(w, spare) + w0))} > 1$, and is not a support vector. The margin is
        $1/\|\mathbf w\| = 1/\sqrt{{{tex(dot(w, w))}}} \approx {tex(margin)}$.""",
        given={"X": X, "y": y},
    )


@bank.kind("5.2", minutes=5)
def removing_a_point(rng):
    """Which point may be removed."""
    line, side = sorted(rng.sample(range(-9, 13), 6)), rng.choice([-1, 1])
    before, left, right, after = line[1:5]
    rng.require(right - left in (1, 2, 4, 5) and left - before != after - right and left + right)
    x, names = rng.shuffled(line), [*NAMES, "E", "F"]
    y, name = [side if v >= right else -side for v in x], dict(zip(x, names, strict=True))
    w, w0 = Fraction(2 * side, right - left), Fraction(-side * (left + right), right - left)
    gaps = {left: right - before, right: after - left}
    best = max(gaps, key=gaps.get)
    return Question(
        f"{HARD} Here there is one feature. {data_table(x, y, names)}",
        [
            Number(
                "Find $(w, w_0)$.",
                (w, w0),
                marks=2,
                slips={"The signs are swapped: $f$ is positive on the $+1$ side.": (-w, -w0)},
            ),
            Choice(
                """One point is removed, and the SVM is fitted again. Which removal gives the
                largest margin?""",
                name[best],
                choices=names,
                slips={
                    "That is not a support vector, so removing it changes nothing.": tuple(
                        name[v] for v in line if v not in gaps
                    )
                },
            ),
            Number(
                "Find that margin.",
                Fraction(gaps[best], 2),
                marks=2,
                slips={WHOLE_STREET: gaps[best]},
                follow=lambda _, chosen: gaps.get(x[names.index(chosen)], right - left) / 2,
            ),
        ],
        f"""The support vectors are the two points that face each other, {name[left]} at ${left}$
        and {name[right]} at ${right}$. They lie on the edges of the street:

        $${terms([left, 1], ["w", "w_0"])} = {-side}, \\qquad {terms([right, 1], ["w", "w_0"])} =
        {side}.$$

        So $w = {tex(w)}$ and $w_0 = {tex(w0)}$. Removing any other point changes nothing.

        Without {name[left]} the street runs from ${before}$ to ${right}$, and without {name[right]}
        from ${left}$ to ${after}$. The wider is that without {name[best]}, and its margin is
        ${gaps[best]}/2 = {tex(Fraction(gaps[best], 2))}$.""",
        given={"x": x, "y": y},
    )


@bank.kind("5.3", minutes=7)
def slacks_and_objective(rng):
    """Slacks and the objective."""
    w = [Fraction(rng.choice([-2, -1, 1, 2]), 2) for _ in range(2)]
    w0, cost = Fraction(rng.choice([-2, -1, 1, 2]), 2), rng.choice([2, 3, 4, 10])
    X = [tuple(rng.integers(-3, 3, 2)) for _ in range(4)]
    # Three points are on their own side, or on the boundary, and one is not.
    sides = rng.shuffled([1, 1, 1, -1])
    y = [side if dot(w, x) + w0 > 0 else -side for x, side in zip(X, sides, strict=True)]
    z = signed_scores(X, y, w, w0)
    rng.require(
        len(set(X)) == 4 and sum(y) == 0 and max(z) > 1 and Fraction(1, 2) in z and min(z) < 0
    )
    slacks, doubled = [max(0, 1 - v) for v in z], [max(0, 1 - 2 * v) for v in z]
    penalty, paid = dot(w, w), cost * sum(slacks)
    working = table(
        ["point", *NAMES], ["$z$", *z], ["slack for $f$", *slacks], ["slack for $2f$", *doubled]
    )
    return Question(
        rf"""The soft-margin SVM minimises $\|\mathbf w\|^2 + \lambda_s\sum_i \xi_i$, with
        $y_if(\mathbf x_i) \ge 1 - \xi_i$ and $\xi_i \ge 0$. Let $\lambda_s = {cost}$. One candidate
        is $f(\mathbf x) = {terms([*w, w0], LINEAR)}$. {data_table(X, y)}""",
        [
            Number(
                "Find the smallest slacks that it allows, from A to D.",
                slacks,
                marks=2,
                slips={
                    "A slack is never negative: a point with $z > 1$ needs none.": [
                        1 - v for v in z
                    ],
                    "A point needs slack as soon as $z < 1$, not only when $z < 0$.": [
                        max(0, -v) for v in z
                    ],
                },
            ),
            Number(
                "Find its objective, with those slacks.",
                penalty + paid,
                slips={
                    r"This objective has no ½ before $\|\mathbf w\|^2$.": penalty / 2 + paid,
                    "The slacks are summed, not averaged.": penalty + paid / 4,
                },
                follow=lambda slacks: penalty + cost * sum(slacks),
            ),
            Number(
                "Find the objective of the candidate $2f$, with its own smallest slacks.",
                4 * penalty + cost * sum(doubled),
                marks=2,
                slips={
                    "The slacks do not double. Find them from the doubled $z$.": 4 * penalty
                    + 2 * paid
                },
            ),
        ],
        rf"""The smallest slack is $\max(0, 1 - z)$, where $z = y\,f(\mathbf x)$.
        {working}
        The objective of $f$ is ${tex(penalty)} + {cost} \cdot {tex(sum(slacks))}
        = {tex(penalty + paid)}$.

        Doubling $f$ doubles each $z$, and multiplies $\|\mathbf w\|^2$ by 4. Its objective is
        ${tex(4 * penalty)} + {cost} \cdot {tex(sum(doubled))}
        = {tex(4 * penalty + cost * sum(doubled))}$.""",
        given={"X": X, "y": y, "w": w, "w0": w0, "cost": cost},
    )


@bank.kind("5.4", minutes=7)
def soft_margin_by_hand(rng):
    """A soft margin by hand."""
    m, a = rng.choice([2, 3, 4, 5, 10]), Fraction(rng.choice([1, 2, 4, 10]), 2)
    cost = Fraction(1, rng.choice([5, 10, 20, 25, 40, 50, 100, 200]))
    enough, w, lam = 1 / (m * a * a), m * cost * a, 1 / (2 * m * cost)
    rng.require(cost < enough <= 20 * cost)
    return Question(
        rf"""There are {m} positive points at $x = {tex(a)}$, and {m} negative points at
        $x = {tex(-a)}$. With $f(x) = wx$, the soft-margin SVM minimises
        $w^2 + \lambda_s\sum_i \xi_i$, with $y_if(x_i) \ge 1 - \xi_i$ and $\xi_i \ge 0$.""",
        [
            Number(
                rf"Find $w$ for $\lambda_s = {tex(cost)}$.",
                w,
                marks=3,
                slips={
                    "That is the hard margin. Slack is cheap enough here to buy some.": 1 / a,
                    f"All {2 * m} points pay for slack, not only one class.": w / 2,
                },
            ),
            Number(
                r"Find the least $\lambda_s$ at which the solution has no slack.",
                enough,
                follow=lambda w: cost / (a * w),
            ),
            Number(
                r"For which $\lambda$ is the problem of (a) the same as minimising the mean hinge "
                r"loss plus $\lambda w^2$?",
                lam,
                slips={r"That suits the summed loss. The mean needs $1/(n\lambda_s)$.": 1 / cost},
            ),
        ],
        rf"""Every point has $z = {terms([a], ["w"])}$, and its best slack is $\max(0, 1 - z)$.
        Beyond $w = {tex(1 / a)}$ there is no slack left to save. Up to there the objective is

        $$w^2 + {2 * m}\lambda_s({terms([1, -a], ["", "w"])}).$$

        Its slope is zero at $w = {tex(m * a)}\lambda_s$. For $\lambda_s = {tex(cost)}$ that is
        ${tex(w)}$, which is below ${tex(1 / a)}$ and so is the solution. It reaches ${tex(1 / a)}$
        at $\lambda_s = {tex(enough)}$.

        Dividing the objective by $n\lambda_s$ gives the mean form, with
        $\lambda = 1/({2 * m} \cdot {tex(cost)}) = {tex(lam)}$.""",
        given={"m": m, "a": a, "cost": cost},
    )


@bank.kind("5.5", minutes=6)
def plain_and_normalised_step(rng):
    """A plain and a normalised step."""
    a, b, length = rng.choice([(3, 4, 5), (6, 8, 10)])
    total = tuple(size * rng.choice([-1, 1]) for size in rng.shuffled([a, b]))
    pulls = [tuple(rng.integers(-4, 4, 2)) for _ in range(3)]
    pulls.append(tuple(total[j] - sum(pull[j] for pull in pulls) for j in range(2)))
    rng.require(all(dot(pull, total) > 0 and max(map(abs, pull)) < 6 for pull in pulls))
    y, eta = rng.shuffled([1, 1, -1, -1]), rng.choice([2, 4, 10])
    X = [along((0, 0), label, pull) for label, pull in zip(y, pulls, strict=True)]
    rng.require(len(set(X)) == 4)

    def times(factor, vector=total):
        return along((0, 0), factor, vector)

    gradient, size = times(Fraction(-1, 8)), Fraction(length, 8)
    plain, normalised = times(Fraction(eta, 8)), times(Fraction(eta, length))
    return Question(
        rf"""Descent on $L(\mathbf w) = \frac14\sum_i \log(1 + e^{{-y_i\mathbf w^\top\mathbf x_i}})$
        starts at $\mathbf w = \mathbf 0$, with step size $\eta = {eta}$. {data_table(X, y)}""",
        [
            Number(
                r"Find $\nabla L$ at the start.",
                gradient,
                marks=2,
                slips={
                    "That is the way downhill. The gradient points uphill.": times(-1, gradient),
                    "At $z = 0$ the loss has slope $-1/2$, not $-1$.": times(2, gradient),
                    "That is for the sum. $L$ divides it by 4.": times(4, gradient),
                },
            ),
            Number(
                r"Find $\mathbf w$ after one plain step.",
                plain,
                follow=lambda gradient: times(-eta, gradient),
            ),
            Number(
                r"Find $\mathbf w$ after one normalised step instead, which has length $\eta$.",
                normalised,
                marks=2,
                slips={
                    r"That step has length 1. Multiply it by $\eta$.": times(Fraction(1, length))
                },
                follow=lambda gradient, _: times(-eta / math.hypot(*gradient), gradient),
            ),
        ],
        rf"""At $\mathbf w = \mathbf 0$ every $z_i$ is 0, where the loss has slope $-\frac12$. So

        $$\nabla L = -\frac18\sum_i y_i\mathbf x_i = -\frac18\,{total} = {tex(gradient)}.$$

        A plain step goes to $-{eta}\,\nabla L = {tex(plain)}$. The gradient has length
        ${tex(size)}$, so a normalised step goes to $-{eta}\,\nabla L/{tex(size)}
        = {tex(normalised)}$.""",
        given={"X": X, "y": y, "eta": eta},
    )


@bank.kind("5.6", minutes=7)
def overlapping_classes(rng):
    """Descent on overlapping classes."""
    a, counts = rng.choice([2, 3, 4, 5]), rng.integers(1, 7, 4)
    helped, hurt = counts[0] + counts[3], counts[1] + counts[2]
    n, safe = helped + hurt, Fraction(4, a * a)
    rng.require(n in (10, 12, 16, 20) and abs(helped - hurt) > 2)
    slope, best = Fraction(-a * (helped - hurt), 2 * n), math.log(helped / hurt) / a
    shown = table(
        ["", "$y = +1$", "$y = -1$"], [f"$x = {a}$", *counts[:2]], [f"$x = {-a}$", *counts[2:]]
    )
    return Question(
        rf"""Gradient descent minimises $L(w) = \frac1n\sum_i \log(1 + e^{{-y_iwx_i}})$. The table
        counts the $n = {n}$ points.
        {shown}""",
        [
            Number(
                "Find the safe step size $4n/s^2$, where $s$ is the largest singular value of the "
                r"$n \times 1$ data matrix.",
                safe,
                slips={"$s^2$ adds up the squares of all $n$ inputs.": n * safe},
            ),
            Number(
                "Find $w$ after one step of that size from $w = 0$.",
                -safe * slope,
                marks=2,
                slips={
                    "That is uphill. Subtract the slope.": safe * slope,
                    "At $z = 0$ the loss has slope $-1/2$, not $-1$.": -2 * safe * slope,
                },
                follow=lambda step: -step * slope,
            ),
            Number(
                "Find the $w$ to which descent converges.",
                best,
                marks=2,
                slips={f"That is ${a}w$, the log-odds at $x = {a}$.": a * best},
            ),
        ],
        rf"""With one column, $s^2 = \sum_i x_i^2 = {n} \cdot {a * a}$, so the step is
        ${tex(safe)}$.

        Of the points, ${helped}$ have $z = {a}w$ and ${hurt}$ have $z = -{a}w$. With
        $p = 1/(1 + e^{{-{a}w}})$,

        $$L'(w) = \frac{{{a}}}{{{n}}}\left({hurt}p - {helped}(1 - p)\right).$$

        At $w = 0$, $p = \frac12$ and the slope is ${tex(slope)}$. One step leads to
        ${tex(-safe * slope)}$.

        Every $w \ne 0$ gets some point wrong, so there is a minimiser. The slope is zero where
        $p/(1 - p) = {helped}/{hurt}$, which is at
        $w = \frac1{a}\log\frac{{{helped}}}{{{hurt}}} \approx {tex(best)}$.""",
        given={"a": a, "counts": counts},
    )


def soft_margin_weights(pulls, cost):
    """The SVM with no intercept, for the points y·x, by coordinate ascent on its dual."""
    w, duals = (0, 0), [0] * len(pulls)
    for _ in range(40):
        for i, (a, b) in enumerate(pulls):
            step = (1 - w[0] * a - w[1] * b) / (a * a + b * b)
            step = min(max(step, -duals[i]), cost / 2 - duals[i])
            duals[i] += step
            w = w[0] + step * a, w[1] + step * b
    return w


@bank.kind("5.3", minutes=3)
def match_slack_costs(rng):
    """Match streets to slack costs."""
    flip = rng.choice([-1, 1])
    places = [(1, 1), (rng.integer(2, 3), rng.integer(2, 3)), (2, 6), (6, 2), (5, 6), (7, 5)]
    pulls = [(flip * (a + rng.integer(0, 1)) / 2, b / 2) for a, b in places]
    reasons = {
        rng.choice(
            [0.015, 0.02]
        ): "The cheapest slack gives the shortest weights: the widest street.",
        rng.choice([0.15, 0.2]): "Only the nearest points are let in: the street in between.",
        rng.choice([10, 100]): "Slack is so dear that no point is let in: the narrowest street.",
    }
    cases, fits = [], {}
    for cost in rng.shuffled(reasons):
        # Each negative point mirrors a positive one, and so doubles the price of its slack.
        w = fits[cost] = soft_margin_weights(pulls, 2 * cost)
        plot = Plot((-5, 5), (-5, 5), "x₁", "x₂")
        for sign in -1, 1:
            plot.points(*zip(*(along((0, 0), sign, x) for x in pulls), strict=True), int(sign > 0))
        for level in -1, 0, 1:
            plot.line([-5, 5], [(level - w[0] * x1) / w[1] for x1 in (-5, 5)], 2 if level else 3)
        cases.append((rf"$\lambda_s = {cost}$", plot, reasons[cost]))
    text = r"""A soft-margin SVM minimises $\|\mathbf w\|^2 + \lambda_s\sum_i \xi_i$ on the same
        twelve points. The dotted lines are the edges of its street. Match each $\lambda_s$ to its
        fit."""
    alt = "Two classes of six points, a boundary and the edges of its street."
    return matching(rng, text, cases, alt=alt, pulls=pulls, fits=fits)


bank.false(
    "5.1",
    r"Doubling $\mathbf w$ and $w_0$ doubles the distance from the boundary to the nearest point.",
    r"The scores double, and so does $\|\mathbf w\|$. The boundary has not moved.",
)
bank.false(
    "5.1",
    "Changing the unit of one feature never changes a prediction of the hard-margin SVM.",
    """For a negative point at $(0, 0)$ and a positive one at $(1, 1)$, the input $(1, -1)$ is on
    the negative side. Multiply the first feature by 10, and $(10, -1)$ is on the positive side.""",
)
bank.true(
    "5.2",
    """At the hard-margin solution, with an intercept and both classes present, each class has a
    point with $z = 1$.""",
    r"""If one had none, we could shift the boundary towards it. Every $z$ would then exceed 1, and
    $\mathbf w$ could shrink.""",
)
bank.true(
    "5.2",
    "Removing a point with $z > 1$ leaves the hard-margin solution as it was.",
    "Its constraint had room to spare, so it was not holding the solution in place.",
)
bank.false(
    "5.2",
    "Removing a point that lies on an edge of the street always widens the hard margin.",
    "Another may do its job. If two support vectors coincide, removing one changes nothing.",
)
bank.true(
    "5.2",
    "Adding a training point never widens the hard margin.",
    r"It adds a constraint, so the least $\|\mathbf w\|$ cannot fall.",
)
bank.true(
    "5.3",
    "At a soft-margin solution, the total slack is at least the number of training errors.",
    r"An error has $z \le 0$, and so a slack of at least 1. No slack is negative.",
)
bank.false(
    "5.3",
    "A point with positive slack is misclassified.",
    "A point at $z = 0.5$ has a slack of 0.5, and is on its correct side.",
)
bank.false(
    "5.3",
    "On separable data, the soft-margin SVM makes no training error at any slack cost.",
    r"""As slack gets cheap, $\mathbf w$ tends to zero and the intercept decides. With classes of
    unequal size, every point then goes to the larger class.""",
)
bank.true(
    "5.3",
    r"Raising $\lambda_s$ in $\|\mathbf w\|^2 + \lambda_s\sum_i \xi_i$ never widens the street.",
    r"""Dearer slack cannot raise the total slack. So if $\|\mathbf w\|$ fell, the new solution
    would have been better at the old cost too.""",
)
bank.true(
    "5.4",
    r"""Using every point twice leaves the minimisers of the mean hinge loss plus
    $\lambda\|\mathbf w\|^2$ as they were.""",
    "The mean of the losses is the same function as before.",
)
bank.false(
    "5.4",
    r"""In $\|\mathbf w\|^2 + \lambda_s\sum_i \xi_i$, a larger $\lambda_s$ means stronger
    regularisation.""",
    r"""It multiplies the loss. The weight of the penalty is $\lambda = 1/(n\lambda_s)$, which
    falls.""",
)
bank.false(
    "5.5",
    "If some line separates the classes, the logistic loss with $w_0 = 0$ has no minimiser.",
    """The line must pass through the origin. A negative point at $x = 1$ and a positive one at $x
    = 2$ are separable, and the loss is least at $w = 0.42$.""",
)
bank.true(
    "5.6",
    r"""With $w_0 = 0$ and $\lambda > 0$, the mean logistic loss plus $\lambda\|\mathbf w\|^2$ has a
    minimiser on any data.""",
    r"It is continuous and at least $\lambda\|\mathbf w\|^2$, so far out it is worse than at zero.",
)

bank.proof(
    "distance_to_the_boundary",
    "5.1",
    minutes=7,
    title="The distance to a boundary",
    text=r"""Let $f(\mathbf x) = \mathbf w^\top\mathbf x + w_0$, with $\mathbf w \ne \mathbf 0$.
    Prove that the distance from $\mathbf x$ to the nearest point of the boundary $f = 0$ is
    $|f(\mathbf x)|/\|\mathbf w\|$.""",
    steps={
        "Writes the score as an inner product with a difference.": r"""
            For any $\mathbf b$ on the boundary,
            $f(\mathbf x) = f(\mathbf x) - f(\mathbf b)
            = \mathbf w^\top(\mathbf x - \mathbf b)$.""",
        "Shows that no point of the boundary is nearer.": r"""
            By the Cauchy–Schwarz inequality,
            $|f(\mathbf x)| \le \|\mathbf w\|\,\|\mathbf x - \mathbf b\|$. So every $\mathbf b$ is
            at least $|f(\mathbf x)|/\|\mathbf w\|$ away.""",
        "Gives a point along the normal, and checks that it is on the boundary.": r"""
            Take $\mathbf b = \mathbf x - f(\mathbf x)\,\mathbf w/\|\mathbf w\|^2$. Its score is
            $f(\mathbf x) - f(\mathbf x) = 0$.""",
        "Shows that it is at that distance.": r"""
            Its distance from $\mathbf x$ is
            $|f(\mathbf x)|\,\|\mathbf w\|/\|\mathbf w\|^2 = |f(\mathbf x)|/\|\mathbf w\|$.""",
    },
)
bank.proof(
    "hinge_form",
    "5.4",
    minutes=6,
    title="The SVM is a loss plus a penalty",
    text=r"""The soft-margin SVM minimises $\|\mathbf w\|^2 + \lambda_s\sum_{i=1}^n \xi_i$, with
    $z_i = y_if(\mathbf x_i) \ge 1 - \xi_i$, $\xi_i \ge 0$ and $\lambda_s > 0$. Prove that its
    weights and intercept minimise the mean hinge loss plus $\lambda\|\mathbf w\|^2$, and find
    $\lambda$.""",
    steps={
        "Joins the two constraints on a slack.": r"""
            Fix $\mathbf w$ and $w_0$. The two constraints on $\xi_i$ say that
            $\xi_i \ge \max(0, 1 - z_i)$.""",
        r"Uses $\lambda_s > 0$ to show that each slack takes its least value.": r"""
            The objective rises with each $\xi_i$, and no constraint links two of them. So the best
            slack is $\xi_i = \max(0, 1 - z_i)$, the hinge loss.""",
        "Writes the problem with no constraints.": r"""
            It remains to minimise $\|\mathbf w\|^2 + \lambda_s\sum_i \max(0, 1 - z_i)$ over
            $\mathbf w$ and $w_0$.""",
        r"Divides by a positive constant, and reads off $\lambda$.": r"""
            Dividing by $n\lambda_s > 0$ moves no minimiser, and gives the mean hinge loss plus
            $\lambda\|\mathbf w\|^2$, with $\lambda = 1/(n\lambda_s)$.""",
    },
)

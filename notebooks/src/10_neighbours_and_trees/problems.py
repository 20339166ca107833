"""Chapter 10's problems on paper."""

import math
from fractions import Fraction
from itertools import pairwise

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

NAMES = "ABCDEF"
STUMP = """A stump makes one cut, midway between two consecutive inputs, and predicts a mean on each
side. It takes the cut with the least sum of squared residuals."""


def mean(values):
    return Fraction(sum(values), len(values))


def squares_about_mean(values):
    centre = mean(values)
    return sum((value - centre) ** 2 for value in values)


def ranked(values):
    return sorted(range(len(values)), key=values.__getitem__)


def unless(right, slip):
    """The slip, or None where it happens to give the right answer."""
    return None if slip == right else slip


def cut_costs(y):
    """The sum of squared residuals when 1, 2, … of the points go left."""
    return [squares_about_mean(y[:i]) + squares_about_mean(y[i:]) for i in range(1, len(y))]


def best_size(rng, costs):
    """How many points the one best cut sends left."""
    rng.require(costs.count(min(costs)) == 1)
    return 1 + costs.index(min(costs))


def midpoints(x):
    return [Fraction(a + b, 2) for a, b in pairwise(x)]


@bank.kind("10.1", minutes=5)
def nearest_points(rng):
    """Predict from the neighbours."""
    query, *X = rng.sample([(a, b) for a in range(6) for b in range(6)], 7)
    squares = [(a - query[0]) ** 2 + (b - query[1]) ** 2 for a, b in X]
    rng.require(len(set(squares)) == 6)
    y, order = rng.sample(range(1, 20), 6), ranked(squares)
    near = [y[i] for i in order[:3]]
    rng.require(sum(near) % 3 == 0)
    by_blocks = ranked([abs(a - query[0]) + abs(b - query[1]) for a, b in X])[:3]
    return Question(
        rf"""$k$-NN regression, with Euclidean distance, predicts at $\mathbf x = {tex(query)}$ from
        these points. {table(["point", *NAMES], ["input", *X], ["target", *y])}""",
        [
            Number("Find the prediction with $k = 1$.", near[0]),
            Number(
                "Find it with $k = 3$.",
                mean(near),
                marks=2,
                slips={
                    "That is the sum of the three targets. Take their mean.": sum(near),
                    "Rank the points by squared differences, not absolute ones.": unless(
                        mean(near), mean([y[i] for i in by_blocks])
                    ),
                },
            ),
            Number("Find the prediction at $(100, 100)$ with $k = 6$.", mean(y)),
        ],
        rf"""{table(["point", *NAMES], ["squared distance", *squares])}
        **(a)** The nearest point is {NAMES[order[0]]}, whose target is {near[0]}.

        **(b)** The nearest three are {", ".join(NAMES[i] for i in order[:3])}, so the prediction is
        $\frac13({terms(near)}) = {tex(mean(near))}$.

        **(c)** With $k = n$ every input has the same neighbours. The prediction is the mean of all
        the targets, ${tex(mean(y))}$, everywhere.""",
        given={"X": X, "y": y, "query": query},
    )


@bank.kind("10.2", minutes=5)
def change_of_units(rng):
    """Neighbours before and after standardising."""
    deviations, query = (rng.choice([2, 4, 5]), rng.choice([100, 200, 500])), (45, 4000)
    steps = [(rng.integer(-3, 3), rng.integer(-3, 3)) for _ in range(3)]
    scaled = [a * a + b * b for a, b in steps]
    rng.require(all(scaled) and len(set(scaled)) == 3 and len({abs(b) for _, b in steps}) == 3)
    gaps = [(a * deviations[0], b * deviations[1]) for a, b in steps]
    X, raw = [(query[0] + a, query[1] + b) for a, b in gaps], [a * a + b * b for a, b in gaps]
    before, after, names = ranked(raw)[0], ranked(scaled)[0], NAMES[:3]
    rng.require(before != after)
    bills, masses = zip(*X, strict=True)
    working = table(
        ["penguin", *names],
        ["differences", *gaps],
        ["squared distance", *raw],
        ["standardised differences", *steps],
        ["squared distance", *scaled],
    )
    return Question(
        f"""A new penguin has a bill of {query[0]} mm and a mass of {query[1]} g. In the training
        set, bills have standard deviation {deviations[0]} mm and masses {deviations[1]} g. Three of
        its penguins are below. Distance is Euclidean.
        {table(["penguin", *names], ["bill (mm)", *bills], ["mass (g)", *masses])}""",
        [
            Choice("Which of them is nearest, in these units?", names[before], choices=names),
            Number(
                "Find the squared distances to A, B and C after both features are standardised.",
                tuple(scaled),
                marks=2,
                slips={
                    "Divide each difference by the standard deviation before you square it.": tuple(
                        a * a * deviations[0] + b * b * deviations[1] for a, b in steps
                    )
                },
            ),
            Choice(
                "Which is nearest then?",
                names[after],
                choices=names,
                follow=lambda _, squares: names[ranked(squares)[0]],
            ),
        ],
        f"""The means cancel in a difference, so standardising divides each difference by its
        feature's standard deviation.
        {working}
        Mass alone picks {names[before]}. With an equal say for both features, it is
        {names[after]}.""",
        given={"X": X, "query": query, "deviations": deviations},
    )


@bank.kind("10.3", minutes=4)
def side_of_the_cube(rng):
    """The size of a neighbourhood."""
    d, k, n = rng.choice([4, 5, 8, 10, 20]), rng.choice([5, 10, 20]), rng.choice([500, 1000, 2000])
    parts, fewer = rng.choice([2, 4, 5]), rng.choice([3, 4])
    rng.require(fewer != d)
    share, wanted = Fraction(k, n), Fraction(1, parts)
    side, needed = float(share) ** (1 / d), k * parts**fewer
    return Question(
        f"""{n} points are drawn uniformly from the unit cube in {d} dimensions. A smaller cube lies
        wholly inside it, and is to hold {k} of them on average.""",
        [
            Number(
                "Find its side.",
                side,
                marks=2,
                slips={
                    "That is its volume. The side is the $d$-th root of that.": share,
                    "The square root serves in two dimensions. Take the $d$-th root.": share**0.5,
                },
            ),
            Number(
                f"""In {fewer} dimensions, how many points must be drawn for a cube of side
                ${tex(wanted)}$ to hold {k} on average?""",
                needed,
                marks=2,
                exact=True,
                slips={"The share that a cube holds is its volume, not its side.": k * parts},
            ),
        ],
        rf"""**(a)** Its volume must be $q = {k}/{n} = {tex(share)}$, so its side is
        ${tex(share)}^{{1/{d}}} = {tex(side)}$.

        **(b)** It holds a share $(1/{parts})^{fewer} = 1/{parts**fewer}$, so we need
        ${k} \cdot {parts**fewer} = {needed}$ points.""",
        given={"d": d, "k": k, "n": n, "fewer": fewer, "wanted": wanted},
    )


def gini(counts):
    return 1 - sum(Fraction(count, sum(counts)) ** 2 for count in counts)


@bank.kind("10.4", minutes=6)
def gain_of_a_cut(rng):
    """The gain of a cut."""
    sizes = rng.choice([(4, 6), (6, 4), (2, 8), (8, 2), (4, 8), (8, 4), (5, 15), (15, 5), (4, 12)])
    n, firsts = sum(sizes), [rng.integer(0, size) for size in sizes]
    left, right = ((first, size - first) for first, size in zip(firsts, sizes, strict=True))
    whole, sides = (sum(firsts), n - sum(firsts)), (gini(left), gini(right))
    rng.require(sides[0] != sides[1])

    def weighted(sides):
        return (sizes[0] * sides[0] + sizes[1] * sides[1]) / n

    gain, shares = gini(whole) - weighted(sides), [Fraction(count, n) for count in whole]
    rng.require(gain > Fraction(1, 20))
    bits = -sum(share * math.log2(share) for share in shares)
    working = " ".join(rf"- {tex(share)} \log_2 {tex(share)}" for share in shares)
    return Question(
        rf"""A cut parts the {n} points of a box as below. For class shares $\pi_c$, the Gini
        impurity is $1 - \sum_c \pi_c^2$. A cut's gain is the fall in size-weighted impurity.
        {table(["side", "class 1", "class 2"], ["left", *left], ["right", *right])}""",
        [
            Number(
                "Find the Gini impurity of the left side, and of the right.",
                sides,
                marks=2,
                slips={"Subtract each sum of squared shares from 1.": tuple(1 - g for g in sides)},
            ),
            Number(
                "Find the cut's gain in Gini impurity.",
                gain,
                marks=2,
                slips={
                    "Weight each side by its share of the points.": gini(whole) - mean(sides),
                    "That is the impurity after the cut. Subtract it from the box's own.": weighted(
                        sides
                    ),
                },
                follow=lambda sides: gini(whole) - weighted(sides),
            ),
            Number(
                "Find the entropy of the box before the cut, in bits.",
                bits,
                slips={"Bits need logarithms to base 2.": bits * math.log(2)},
            ),
        ],
        rf"""**(a)** $G_L = 1 - ({left[0]}^2 + {left[1]}^2)/{sizes[0]}^2 = {tex(sides[0])}$, and
        $G_R = 1 - ({right[0]}^2 + {right[1]}^2)/{sizes[1]}^2 = {tex(sides[1])}$.

        **(b)** The box has counts ${tex(whole)}$, so $G = {tex(gini(whole))}$. After the cut it is
        $\frac{{{sizes[0]}}}{{{n}}} G_L + \frac{{{sizes[1]}}}{{{n}}} G_R = {tex(weighted(sides))}$.
        The gain is the difference, ${tex(gain)}$.

        **(c)** $H = {working} = {tex(bits)}$.""",
        given={"left": left, "right": right},
    )


@bank.kind("10.5", minutes=6)
def regression_stump(rng):
    """Fit a stump."""
    x, y = sorted(rng.sample(range(10), 4)), [2 * value for value in rng.sample(range(10), 4)]
    costs, cuts = cut_costs(y), midpoints(x)
    size, far = best_size(rng, costs), rng.choice([-20, 50])
    rng.require(min(costs).denominator == 1)
    leaves = mean(y[:size]), mean(y[size:])
    return Question(
        f"{STUMP} Fit one to this data. {table(['$x$', *x], ['$y$', *y])}",
        [
            Number("Find its threshold.", cuts[size - 1], marks=2),
            Number(
                "Find its mean squared residual on these points.",
                min(costs) / 4,
                slips={"That is the sum. Divide by the number of points.": min(costs)},
            ),
            Number(
                f"Find its prediction at $x = {far}$.",
                leaves[far > 0],
                slips={"That is the other leaf's mean.": leaves[far < 0]},
            ),
        ],
        f"""Try each cut, with each side predicting its own mean.
        {table(["threshold", *cuts], ["sum of squared residuals", *costs])}
        **(a)** The least is at ${tex(cuts[size - 1])}$.

        **(b)** The mean is ${tex(min(costs))}/4 = {tex(min(costs) / 4)}$.

        **(c)** The leaves predict ${tex(leaves[0])}$ on the left and ${tex(leaves[1])}$ on the
        right, however far out $x$ is. So the answer is ${tex(leaves[far > 0])}$.""",
        given={"x": x, "y": y, "far": far},
    )


@bank.kind("10.6", minutes=5)
def bootstrap_samples(rng):
    """Bootstrap samples."""
    n = rng.choice([3, 5, 7])
    values = sorted(rng.sample(range(1, 16), n))
    samples = [[rng.choice(values) for _ in values] for _ in range(3)]
    medians = [sorted(sample)[n // 2] for sample in samples]
    rng.require(sum(medians) % 3 == 0 and len(set(medians)) > 1)
    squares, missed = squares_about_mean(medians), Fraction(n - 1, n) ** n
    error = math.sqrt(squares / 2)
    return Question(
        f"""From the values ${tex(values)}$, three bootstrap samples are drawn:
        ${tex(samples[0])}$, ${tex(samples[1])}$ and ${tex(samples[2])}$.""",
        [
            Number(
                "Find the bootstrap standard error of the median, with the divisor $B - 1$.",
                error,
                marks=3,
                slips={
                    "Divide by $B - 1 = 2$, not by 3.": math.sqrt(squares / 3),
                    "That is the variance. Take its root.": unless(1, squares / 2),
                    r"Do not divide by $\sqrt B$: the medians' spread is the standard error.": (
                        error / math.sqrt(3)
                    ),
                },
            ),
            Number(
                "How many different values does a new bootstrap sample hold, on average?",
                float(n * (1 - missed)),
                marks=2,
                slips={
                    "That is how many it leaves out.": float(n * missed),
                    "$1/e$ is the limit for large $n$. Use $(1 - 1/n)^n$.": n * (1 - 1 / math.e),
                },
            ),
        ],
        rf"""**(a)** The medians are ${tex(medians)}$, with mean ${tex(mean(medians))}$. Their
        squared deviations add up to ${tex(squares)}$, so the standard error is
        $\sqrt{{{tex(squares)}/2}} = {tex(error)}$.

        **(b)** A given value is missed with probability $(1 - 1/{n})^{n} = {tex(float(missed))}$.
        So on average ${n}(1 - {tex(float(missed))}) = {tex(float(n * (1 - missed)))}$ are in.""",
        given={"samples": samples},
    )


@bank.kind("10.7", minutes=4)
def variance_of_an_average(rng):
    """The variance of bagged trees."""
    variance, rho = rng.choice([2, 4, 5, 8, 10]), Fraction(rng.choice([1, 2, 4, 5, 8]), 10)
    B, percent = rng.choice([4, 5, 10]), rng.choice([1, 5])
    floor, rest = rho * variance, (1 - rho) * variance
    needed = (1 - rho) / rho * 100 / percent
    return Question(
        f"""At a fixed input, each tree of a forest has variance {variance}, and any two have
        correlation ${tex(rho)}$. The forest predicts the mean of its $B$ trees.""",
        [
            Number(
                f"Find the variance of a forest of {B} trees.",
                floor + rest / B,
                marks=2,
                slips={"That holds for uncorrelated trees only.": Fraction(variance, B)},
            ),
            Number(
                "Find its limit as trees are added.",
                floor,
                slips={"That is the part that averaging removes.": unless(floor, rest)},
            ),
            Number(
                f"Find the least $B$ whose variance is at most {percent}% above that limit.",
                math.ceil(needed),
                marks=2,
                exact=True,
            ),
        ],
        rf"""**(a)** $\rho\sigma^2 + (1 - \rho)\sigma^2/B = {tex(floor)} + {tex(rest)}/{B}
        = {tex(floor + rest / B)}$.

        **(b)** The second term tends to zero, which leaves ${tex(floor)}$.

        **(c)** We need ${tex(rest)}/B \le {tex(Fraction(percent, 100))} \cdot {tex(floor)}$, which
        is $B \ge {tex(needed)}$.""",
        given={"variance": variance, "rho": rho, "B": B, "percent": percent},
    )


@bank.kind("10.8", minutes=5)
def out_of_bag(rng):
    """The out-of-bag error."""
    samples = [sorted(rng.integers(1, 3, 3)) for _ in range(4)]
    judges = [[b for b in range(4) if point not in samples[b]] for point in (1, 2, 3)]
    rng.require(all(1 <= len(each) <= 2 for each in judges) and max(map(len, judges)) == 2)
    guesses, y = [rng.integers(1, 9, 3) for _ in samples], rng.integers(2, 8, 3)
    means = tuple(mean([guesses[b][i] for b in judges[i]]) for i in range(3))

    def squares(predictions):
        return [(a - b) ** 2 for a, b in zip(y, predictions, strict=True)]

    rng.require(any(squares(means)))
    head = ["tree", "grown on points", "predicts at point 1", "at point 2", "at point 3"]
    rows = [[NAMES[b], samples[b], *guesses[b]] for b in range(4)]
    names = [", ".join(NAMES[b] for b in each) for each in judges]
    return Question(
        f"""Four regression trees are bagged on points 1, 2 and 3, whose targets are ${tex(y)}$. The
        predictions are made up, to keep the sums short. {table(head, *rows)}""",
        [
            Number(
                "Find the out-of-bag predictions at points 1, 2 and 3.",
                means,
                marks=2,
                slips={
                    "Use only the trees that left the point out.": tuple(
                        mean(column) for column in zip(*guesses, strict=True)
                    )
                },
            ),
            Number(
                "Find the out-of-bag mean squared error.",
                mean(squares(means)),
                slips={"That is the sum. Divide by the number of points.": sum(squares(means))},
                follow=lambda means: sum(squares(means)) / 3,
            ),
        ],
        rf"""**(a)** For each point, average the trees that were not grown on it.
        {table(["point", 1, 2, 3], ["left out by", *names], ["their mean", *means])}
        **(b)** $\frac13({terms(squares(means))}) = {tex(mean(squares(means)))}$.""",
        given={"samples": samples, "guesses": guesses, "y": y},
    )


@bank.kind("10.10", minutes=7)
def round_of_boosting(rng):
    """A round of boosting."""
    x, y = [1, 2, 3, 4], [2 * value for value in rng.sample(range(12), 4)]
    rng.require(sum(y) % 4 == 0)
    start, eta = sum(y) // 4, Fraction(1, rng.choice([2, 5, 10]))
    r = [target - start for target in y]
    costs = cut_costs(r)
    size = best_size(rng, costs)
    leaves = mean(r[:size]), mean(r[size:])
    rng.require(all(leaf.denominator == 1 for leaf in leaves))
    after = tuple(start + eta * leaf for leaf in leaves)
    target = y[0] - after[0]
    rng.require(target)
    return Question(
        rf"""Gradient boosting with the loss $\frac12(y - f)^2$ starts from the mean of the targets,
        and adds stumps with step size $\eta = {tex(eta)}$. {STUMP}
        {table(["$x$", *x], ["$y$", *y])}""",
        [
            Number(
                r"Find the first stump's left and right values, before they are scaled by $\eta$.",
                leaves,
                marks=2,
                slips={
                    "Fit the stump to the residuals, not to the targets.": tuple(
                        start + leaf for leaf in leaves
                    ),
                    "The residual is $y - f$, not $f - y$.": tuple(-leaf for leaf in leaves),
                },
            ),
            Number(
                "Find the predictions at $x = 1$ and at $x = 4$ after this round.",
                after,
                slips={r"Scale the stump by $\eta$.": tuple(start + leaf for leaf in leaves)},
                follow=lambda leaves: tuple(start + eta * leaf for leaf in leaves),
            ),
            Number(
                "What value is the second stump asked to fit at $x = 1$?",
                target,
                slips={"That is the gradient. The stump fits its negative.": -target},
                follow=lambda _, after: y[0] - after[0],
            ),
        ],
        rf"""**(a)** The mean is {start}, so the residuals are ${tex(r)}$.
        {table(["threshold", *midpoints(x)], ["sum of squares left by the stump", *costs])}
        The best cut is at {size}.5, and the mean residuals on its sides are ${tex(leaves)}$.

        **(b)** ${start} + {tex(eta)} \cdot {tex(leaves)}$, entry by entry, is ${tex(after)}$.

        **(c)** The new residual, ${y[0]} - {tex(after[0])} = {tex(target)}$.""",
        given={"x": x, "y": y, "eta": eta},
    )


def noisy_wave(rng):
    """Sixteen points, one in each unit of x."""
    x, phase = [i + rng.integer(2, 8) / 10 for i in range(16)], rng.integer(0, 5)
    return x, [2 * math.sin(a / 2.5 + phase) + e / 2 for a, e in zip(x, rng.noise(16), strict=True)]


def staircase(x, y, edges, heights):
    across = [end for pair in pairwise([0, *edges, 16]) for end in pair]
    plot = Plot((0, 16), (-4, 4)).line(across, [height for height in heights for _ in range(2)])
    return plot.points(x, y, 3)


@bank.kind("10.1", minutes=2)
def match_neighbours(rng):
    """Match fits to the number of neighbours."""
    x, y = noisy_wave(rng)
    reasons = {
        1: "It passes through every point.",
        rng.choice([3, 4]): "It follows the wave in small steps, and misses the single points.",
        rng.choice([9, 10]): "Each mean takes in over half of the points, which flattens the wave.",
        16: "Every input has the same neighbours, so it is one constant.",
    }
    cases = []
    for k, reason in reasons.items():
        # In one dimension, the neighbours are k points in a row.
        edges = [(a + b) / 2 for a, b in zip(x, x[k:], strict=False)]
        heights = [math.fsum(y[i : i + k]) / k for i in range(17 - k)]
        cases.append((f"$k = {k}$", staircase(x, y, edges, heights), reason))
    text = "Each picture is a $k$-NN regression on the same 16 points. Match each $k$ to its fit."
    return matching(rng, text, cases, alt="Points and a fit made of steps.")


@bank.kind("10.5", minutes=2)
def match_regions(rng):
    """Match regions to models."""
    a, b, c = rng.integer(3, 7), rng.integer(2, 4), rng.integer(6, 8)
    slope, sign = rng.choice([-1, 1]), rng.choice([-1, 1])

    def regions(inside):
        return Plot((0, 10), (0, 10), "x₁", "x₂").region(lambda u, v: inside(u, v) == (sign > 0), 1)

    cases = [
        ("A stump", regions(lambda u, v: v > a), "It has one cut, parallel to an axis."),
        (
            "A tree of depth 2",
            regions(lambda u, v: v > b if u <= a else v < c),
            "One cut runs right across, and each side then has a cut of its own.",
        ),
        (
            "A tree of depth 4",
            regions(lambda u, v: a - 2 < u < a + 2 and b < v < c),
            "A box closed on all four sides takes four questions in a row.",
        ),
        (
            "1-NN on two training points",
            regions(lambda u, v: v - 5.1 > slope * (u - a)),
            "It parts the plane midway between the two points. No tree makes a slanting edge.",
        ),
    ]
    text = "Each picture shades where a classifier predicts $+1$. Match each model to its picture."
    return matching(rng, text, cases, alt="A square, of which a part is shaded.")


bank.true(
    "10.1",
    "If the training inputs are distinct, 1-NN makes no training errors.",
    "Each point is its own nearest neighbour.",
)
bank.false(
    "10.1",
    "Raising $k$ makes $k$-NN more flexible.",
    "It averages over more points. At $k = n$ it predicts one constant.",
)
bank.true(
    "10.2",
    "Multiplying every feature by 10 leaves the predictions of $k$-NN unchanged.",
    "All distances grow by the same factor, so their order is kept.",
)
bank.false(
    "10.3",
    "Adding features of pure noise cannot harm $k$-NN, since the useful ones are still there.",
    "The noise enters every distance, and with enough of it the neighbours are almost random.",
)
bank.true(
    "10.3",
    "$k$-NN can work well with 1,000 features, if the data lies near a surface of two dimensions.",
    "The points need only fill that surface, so each can have close neighbours.",
)
bank.true(
    "10.4",
    "Replacing a positive feature by its logarithm leaves a tree's partition of the training "
    "points unchanged, if ties between cuts are broken in the same way.",
    "The order of the values is kept, so the same partitions are on offer, with the same gains.",
)
bank.false(
    "10.4",
    "If no first cut has a positive gain, no tree can beat a constant on the training set.",
    "On XOR's four corners no first cut gains anything, and a tree of depth 2 is perfect.",
)
bank.false(
    "10.4",
    "The Gini impurity is never above 0.5.",
    "That holds for two classes. Three equal shares give $2/3$.",
)
bank.true(
    "10.5",
    "A tree whose leaves predict means never predicts above its largest training target.",
    "A mean of some targets is at most the largest of them.",
)
bank.false(
    "10.5",
    "Choosing the depth with the least training error keeps a tree from overfitting.",
    "It never rises with depth, so it favours the deepest tree, which has high variance.",
)
bank.false(
    "10.6",
    "The bootstrap standard error tends to zero as the number of bootstrap samples grows.",
    "It settles at the spread of the estimate over resamples. Only more data shrinks that.",
)
bank.true(
    "10.6",
    "On average, a bootstrap sample of a large data set holds about 63% of its points.",
    r"Each is left out with probability $(1 - 1/n)^n \approx 1/e$.",
)
bank.false(
    "10.7",
    "Bagging is mainly a way to lower the bias of a tree.",
    "The mean has the same expected value as one of its trees. It is the variance that falls.",
)
bank.false(
    "10.8",
    "The fewer features each cut is offered, the lower a forest's test error.",
    "The trees grow less correlated but also weaker, and with too few the error can rise.",
)
bank.true(
    "10.8",
    "A forest's out-of-bag error needs neither held-out data nor further fits.",
    "Each training point is judged by the trees that already left it out.",
)
bank.false(
    "10.9",
    "A feature whose permutation importance is zero must be independent of the target.",
    "The model may rely on a copy of it instead.",
)
bank.true(
    "10.10",
    "More rounds of boosting can raise the test loss while they lower the training loss.",
    "Once the residuals are mostly noise, the new trees fit noise.",
)

bank.proof(
    "bagging_variance",
    "10.7",
    minutes=6,
    title="The variance of a mean of correlated predictors",
    text=r"""Each of $f_1, \dots, f_B$ has variance $\sigma^2$, and any two have covariance
    $\rho\sigma^2$. Prove that their mean has variance $\rho\sigma^2 + (1 - \rho)\sigma^2/B$, and
    find its limit as $B$ grows.""",
    steps={
        "Expands the variance of the sum, with the factor $1/B^2$.": r"""The variance of the mean is
        $\frac{1}{B^2}\sum_b\sum_{b'}\operatorname{Cov}(f_b, f_{b'})$.""",
        "Counts both sorts of term.": r"""The $B$ terms with $b = b'$ are $\sigma^2$, and the other
        $B(B - 1)$ are $\rho\sigma^2$.""",
        "Rearranges.": r"""That gives $\sigma^2/B + (1 - 1/B)\rho\sigma^2
        = \rho\sigma^2 + (1 - \rho)\sigma^2/B$.""",
        "Takes the limit.": r"The second term tends to zero, which leaves $\rho\sigma^2$.",
    },
)
bank.proof(
    "gain_is_not_negative",
    "10.4",
    minutes=6,
    title="A cut never raises the variance",
    text="""A cut parts $n$ targets into two sides, neither of them empty. Prove that the
    size-weighted variance of the sides is at most the variance of all $n$, and say when the two are
    equal. Each variance divides by its number of points. You may use that the mean is the only
    constant that minimises a sum of squared residuals.""",
    steps={
        "Writes both as sums of squares.": r"""Let the means be $\bar y$, $\bar y_L$ and $\bar y_R$.
        Times $n$, the variance is $\sum (y_i - \bar y)^2$, and the size-weighted variance is
        $\sum_L (y_i - \bar y_L)^2 + \sum_R (y_i - \bar y_R)^2$.""",
        "Compares them on each side.": r"""A side's own mean is its best constant, so
        $\sum_L (y_i - \bar y_L)^2 \le \sum_L (y_i - \bar y)^2$, and likewise on the right.""",
        "Adds the two inequalities.": "Adding them and dividing by $n$ gives the claim.",
        "Finds when they are equal.": r"""The best constant is unique, so equality holds exactly
        when $\bar y_L = \bar y_R = \bar y$.""",
    },
)

"""Each property wakes as few of the planted bugs as it can, so that each one mended earns marks.

The tolerance leaves room for single precision, and for the 1e-6 in PyTorch's clipping.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy import ndarray as Array
from torch.nn.functional import cross_entropy

from goodfit_teach.spec import LIBRARIES, RESULT, Case, Draw, Exercise

torch.set_num_threads(1)

LECTURE = "22_pytorch.ipynb#"
CLOSE = {"atol": 2e-5, "rtol": 1e-4}
# The first optimizer that a process makes takes seconds to import what it needs.
OPTIONS: dict[str, Any] = {"forbids": [n for n in LIBRARIES if n != "torch"], "seconds": 60}
State = dict[str, Array]

gradients = Exercise("input_gradients", LECTURE + "Tensors-and-autograd", **OPTIONS)


def dense(draw: Draw, m: int, *sizes: int) -> Case:
    weights = [draw.normal(*shape) for shape in zip(sizes[1:], sizes[:-1], strict=True)]
    X, y = draw.normal(m, sizes[0]) / 2, draw.rng.integers(sizes[-1], size=m)
    return Case(weights, [draw.normal(n) for n in sizes[1:]], X, y).expect(**CLOSE)


@gradients.holds("Gives the gradient for one example, at any depth", points=3)
def one_example(draw: Draw) -> Iterator[Case]:
    for sizes in draw.pick([(2, 2), (2, 3, 3), (2, 3, 2, 3)], [(3, 4), (4, 5, 3), (3, 3, 4, 5)]):
        yield dense(draw, 1, *sizes)
    # A confident error. The label's probability, near 1e-17, still fits in single precision.
    weights, biases, X, y = dense(draw, 1, *draw.pick((2, 2), (4, 3))).args
    biases[0][y] -= 40
    weights[0][y] = np.abs(weights[0]).max() + 1  # so that no entry of the gradient is near 0
    yield Case(weights, biases, X / 10, y).expect(**CLOSE)


@gradients.holds("Gives each example the gradient of its own loss", points=2)
def several_examples(draw: Draw) -> Iterator[Case]:
    yield dense(draw, *draw.pick((3, 2, 3, 2), (6, 4, 5, 3)))


def pulled_back(weights: list[Array], biases: list[Array], X: Array, score: Any) -> Array:
    signal = start = torch.tensor(X).requires_grad_()
    for depth, (W, b) in enumerate(zip(weights, biases, strict=True)):
        signal = (signal.tanh() if depth else signal) @ torch.tensor(W).T + torch.tensor(b)
    return torch.autograd.grad(score(signal) * len(X), start)[0].numpy()


@gradients.mistake("Each row is m times too small. You differentiate the mean of the losses.")
def mean_loss(weights: list[Array], biases: list[Array], X: Array, y: Array) -> Array:
    return gradients.reference(weights, biases, X, y) / len(X)


@gradients.mistake("You apply a softmax before `cross_entropy`, which takes logits.")
def softmax_twice(weights: list[Array], biases: list[Array], X: Array, y: Array) -> Array:
    return pulled_back(weights, biases, X, lambda Z: cross_entropy(Z.softmax(1), torch.tensor(y)))


@gradients.mistake("You put the last layer through a tanh. Its outputs are the logits as they are.")
def tanh_on_the_logits(weights: list[Array], biases: list[Array], X: Array, y: Array) -> Array:
    return pulled_back(weights, biases, X, lambda Z: cross_entropy(Z.tanh(), torch.tensor(y)))


@gradients.mistake("That is the gradient of the right label's logit, and not of the loss.")
def of_the_logit(weights: list[Array], biases: list[Array], X: Array, y: Array) -> Array:
    return pulled_back(weights, biases, X, lambda Z: Z[range(len(y)), y].mean())


@gradients.mistake(
    "Your gradient vanishes where the network is confidently wrong. Do you pad or clip a "
    "probability before its log? Compute the loss from the logits."
)
def padded_log(weights: list[Array], biases: list[Array], X: Array, y: Array) -> Array:
    def loss(Z: torch.Tensor) -> torch.Tensor:
        return -(Z.softmax(1)[range(len(y)), y] + 1e-8).log().mean()

    return pulled_back(weights, biases, X, loss)


port = Exercise("ported_logits", LECTURE + "A-small-convolutional-network", **OPTIONS)


def saved(draw: Draw, length: int, size: int, channels: int, filters: int, std: float = 30) -> Case:
    """At the default `std`, the value of eps is lost in the tolerance.

    An even length and a size of 2 need no padding, so a slip in that costs only its own marks.
    """
    convolution = [std * draw.normal(size, channels, filters), std * draw.normal(filters)]
    var = std**2 * (1 + np.abs(draw.normal(filters)))
    norm = [draw.normal(filters), 1 + np.abs(draw.normal(filters)), std * draw.normal(filters), var]
    last = [draw.normal((length + 1) // 2 * filters, 3), draw.normal(3)]
    X = draw.normal(draw.pick(4, 12), length, channels)
    X[0], X[1] = 10 * X[0], -10 * X[0]  # so the ReLU is both on and off at every position
    return Case([*convolution, *norm, *last], X).expect(
        "the array of logits", atol=0.001, rtol=0.001
    )


@port.holds("Ports a model with one channel and one filter", points=7)
def simplest(draw: Draw) -> Iterator[Case]:
    yield saved(draw, draw.pick(4, 8), 2, 1, 1)


@port.holds("Ports several channels and filters", points=7)
def several_filters(draw: Draw) -> Iterator[Case]:
    yield saved(draw, *draw.pick((6, 2, 3, 4), (8, 2, 4, 3)))
    arrays, X = saved(draw, 4, 2, 2, 2).args  # one example, where mixed-up axes raise no error
    yield Case(arrays, X[:1]).expect("the array of logits", atol=0.001, rtol=0.001)


@port.holds("Pads as Keras does, for any length and any size of kernel", points=5)
def paddings(draw: Draw) -> Iterator[Case]:
    public, hidden = [(4, 3), (5, 2), (5, 3), (3, 9)], [(8, 5), (7, 4), (7, 3), (9, 9), (6, 6)]
    return (saved(draw, length, size, 1, 1) for length, size in draw.pick(public, hidden))


@port.holds("Uses the eps of Keras's batch norm", points=3)
def small_variances(draw: Draw) -> Iterator[Case]:
    yield saved(draw, 6, 2, 1, 1, std=0.02)


@port.mistake("The dense layer gets its inputs filter by filter. Keras lists them by position.")
def flattens_channels_first(arrays: list[Array], X: Array) -> Array:
    W, filters = arrays[6], len(arrays[1])
    W = W.reshape(filters, -1, W.shape[1]).swapaxes(0, 1).reshape(W.shape)
    return port.reference([*arrays[:6], W, arrays[7]], X)


@port.mistake("The kernel's entries are scrambled. `reshape` does not reorder axes.")
def reshapes_the_kernel(arrays: list[Array], X: Array) -> Array:
    return port.reference([arrays[0].reshape(arrays[0].shape[::-1]).T, *arrays[1:]], X)


@port.mistake("Your batch norm has PyTorch's default eps, and Keras has another.")
def default_eps(arrays: list[Array], X: Array) -> Array:
    return port.reference([*arrays[:5], arrays[5] + 1e-5 - 1e-3, *arrays[6:]], X)


@port.mistake("When the number of zeros is odd, you put the extra one at the start.")
def pads_the_start(arrays: list[Array], X: Array) -> Array:
    W = arrays[6].reshape(-1, len(arrays[1]), len(arrays[7]))[::-1].reshape(arrays[6].shape)
    mirrored = [arrays[0][::-1].copy(), *arrays[1:6], W.copy(), arrays[7]]
    return port.reference(mirrored, X[:, ::-1].copy())


def new_state(draw: Draw) -> State:
    n, h, K = draw.pick((3, 4, 3), (4, 6, 3))
    shapes = {"hidden.weight": (h, n), "output.weight": (K, h), "output.bias": (K,)}
    shapes |= {f"norm.{name}": (h,) for name in ("weight", "bias", "running_mean")}
    state = {name: draw.normal(*shape) for name, shape in shapes.items()}
    return state | {"norm.running_var": 1 + np.abs(draw.normal(h))}


def examples(draw: Draw, m: int) -> tuple[Array, Array]:
    return draw.normal(m, draw.pick(3, 4)), draw.rng.integers(3, size=m)


def tensors(state: State) -> dict[str, torch.Tensor]:
    return {k: torch.tensor(v, requires_grad="running" not in k) for k, v in state.items()}


def logits_of(held: dict[str, torch.Tensor], X: Array, training: bool) -> torch.Tensor:
    norm = [held[f"norm.{part}"] for part in ("running_mean", "running_var", "weight", "bias")]
    Z = torch.nn.functional.batch_norm(torch.tensor(X) @ held["hidden.weight"].T, *norm, training)
    return Z.relu() @ held["output.weight"].T + held["output.bias"]


evaluation = Exercise("evaluate", LECTURE + "Three-silent-bugs", **OPTIONS)
BATCH_SIZES = 4, 8, 9, 1  # of ten examples, the last two sizes leave one alone in its batch


def scored(draw: Draw) -> tuple[State, Array, Array]:
    """The first eight examples are right, and have several labels. The last two are wrong."""
    while True:
        state, (X, _) = new_state(draw), examples(draw, 10)
        y = logits_of(tensors(state), X, False).argmax(1).numpy()
        if len(set(y[:8])) > 1 and y[8] == 2 > y[9]:  # one label is too low, and one too high
            return state, X, (y + (np.arange(10) >= 8)) % 3


@evaluation.holds("Gives the loss that the deployed model would have", points=1)
def deployed(draw: Draw) -> Iterator[Case]:
    state, X, y = scored(draw)
    yield Case(state, X, y, 100).expect("the loss", RESULT[0], atol=1e-6, rtol=2e-6)
    sure = state | {"output.bias": state["output.bias"] - 50 * np.eye(3)[y[0]]}  # a confident error
    yield Case(sure, X, y, 100).expect("the loss", RESULT[0], **CLOSE)


@evaluation.holds("Gives the share of right labels", points=1)
def share_right(draw: Draw) -> Iterator[Case]:
    state, X, y = scored(draw)
    yield Case(state, X[:8], y[:8], 8).expect("the accuracy", RESULT[1], **CLOSE)
    yield Case(state, X, y, 5).expect("the accuracy", RESULT[1], **CLOSE)
    yield Case(state, X[3:], y[3:], 7).expect("the accuracy", RESULT[1], rtol=3e-7)  # 5/7


@evaluation.holds("Gives the same loss for any batch size", points=1)
def any_batch_size(draw: Draw) -> Iterator[Case]:
    each = scored(draw)
    return (Case(*each, size).expect("the loss", RESULT[0], **CLOSE) for size in BATCH_SIZES)


@evaluation.holds("Gives the same accuracy for any batch size", points=1)
def any_batch_size_again(draw: Draw) -> Iterator[Case]:
    each = scored(draw)
    return (Case(*each, size).expect("the accuracy", RESULT[1], **CLOSE) for size in BATCH_SIZES)


def measured(state: State, X: Array, y: Array, size: int, bug: str) -> Array:
    found, counts = [], []
    for start in range(0, len(y), size):
        labels = torch.tensor(y[start : start + size])
        Z = logits_of(tensors(state), X[start : start + size], bug == "mode")
        hits = Z.argmax(1, keepdim=bug == "shape") == labels
        found.append([cross_entropy(Z, labels).item(), hits.double().mean().item()])
        counts.append(1 if bug == "means" else len(labels))
    return np.average(found, axis=0, weights=counts)


@evaluation.mistake("An example's logits depend on the others in its batch. Which layer does that?")
def in_training_mode(state: State, X: Array, y: Array, batch_size: int) -> Any:
    return measured(state, X, y, batch_size, "mode")


@evaluation.mistake(
    "Each prediction is compared with more labels than its own. Look at the shapes."
)
def broadcasts(state: State, X: Array, y: Array, batch_size: int) -> Any:
    return measured(state, X, y, batch_size, "shape")


@evaluation.mistake("Some examples count for more than others when the batches differ in size.")
def mean_of_means(state: State, X: Array, y: Array, batch_size: int) -> Any:
    return measured(state, X, y, batch_size, "means")


@evaluation.mistake("You leave out the examples that do not fill a batch.")
def drops_the_last_batch(state: State, X: Array, y: Array, batch_size: int) -> Any:
    end = len(y) // batch_size * batch_size or len(y)
    return evaluation.reference(state, X[:end], y[:end], batch_size)


@evaluation.mistake("You skip a last batch of one example. Outside training, batch norm allows it.")
def drops_a_lone_example(state: State, X: Array, y: Array, batch_size: int) -> Any:
    end = len(y) - (len(y) % batch_size == 1)
    return evaluation.reference(state, X[:end], y[:end], batch_size)


fitting = Exercise("fit", LECTURE + "The-training-loop", **OPTIONS)


def fitted(draw: Draw, batches: int, epochs: int, **settings: float) -> Case:
    plain = {"lr": draw.uniform(0.05, 0.1), "lr_decay": 1.0, "weight_decay": 0.0, "max_norm": 1e6}
    dealt = [examples(draw, 8 - k) for k in range(batches)]
    case = Case(new_state(draw), dealt, epochs, *(plain | settings).values())
    return case.expect("the state", **CLOSE)


@fitting.holds("Follows the rule for the gradient", points=1)
def own_gradient(draw: Draw) -> Iterator[Case]:
    yield fitted(draw, 3, 2)
    yield fitted(draw, 7, 1)  # the last batch has two examples


@fitting.holds("Follows the rule for clipping", points=1)
def clips(draw: Draw) -> Iterator[Case]:
    yield fitted(draw, 1, 3, max_norm=draw.uniform(0.1, 0.2))


@fitting.holds("Follows the rule for weight decay", points=1)
def decays(draw: Draw) -> Iterator[Case]:
    yield fitted(draw, 1, 2, weight_decay=draw.uniform(0.3, 0.5))


@fitting.holds("Follows the rule for the learning rate", points=1)
def schedules(draw: Draw) -> Iterator[Case]:
    yield fitted(draw, 2, 3, lr_decay=draw.uniform(0.4, 0.7))


@fitting.holds("Follows all four rules together", points=1)
def together(draw: Draw) -> Iterator[Case]:
    yield fitted(draw, 2, 2, lr_decay=0.5, weight_decay=0.3, max_norm=0.2)


def trained(bug: str, state: State, batches: list[Any], epochs: int, *settings: float) -> State:
    lr, lr_decay, weight_decay, max_norm = settings
    held = tensors(state)
    learned = {name: p for name, p in held.items() if p.requires_grad}
    velocity = dict.fromkeys(learned, 0)
    for step, (X, y) in enumerate(batches * epochs):
        if bug != "adds up" or step % len(batches) == 0:
            for p in learned.values():
                p.grad = None
        if bug == "clips early":
            torch.nn.utils.clip_grad_norm_(learned.values(), max_norm)
        cross_entropy(logits_of(held, X, True), torch.tensor(y)).backward()
        if bug != "clips early":
            clipped = [p for p in learned.values() if p.ndim == 2 or bug != "clips matrices"]
            torch.nn.utils.clip_grad_norm_(clipped, max_norm)
        rate = lr * lr_decay ** (step if bug == "hurries" else step // len(batches))
        for name, p in learned.items():
            decayed = p.ndim == 2 or (bug == "gamma" and name == "norm.weight")
            velocity[name] = 0.9 * velocity[name] + p.grad + decayed * weight_decay * p.data
            if bug != "frozen" or name != "norm.weight":
                p.data -= rate * velocity[name]
    return {name: p.detach().numpy() for name, p in held.items()}


@fitting.mistake(
    "The first step of an epoch is right, and later ones use more than their own batch."
)
def gradients_add_up(*args: Any) -> State:
    return trained("adds up", *args)


@fitting.mistake("The steps are not shortened. What is in `.grad` at the moment when you clip?")
def clips_too_early(*args: Any) -> State:
    return trained("clips early", *args)


@fitting.mistake("Weight decay reaches an array that is not the matrix of a dense layer.")
def decays_gamma(*args: Any) -> State:
    return trained("gamma", *args)


@fitting.mistake("Batch norm's gamma never changes. Is every parameter in one of your groups?")
def gamma_in_no_group(*args: Any) -> State:
    return trained("frozen", *args)


@fitting.mistake("You clip the matrices alone. The length is taken over all the parameters.")
def clips_the_matrices(*args: Any) -> State:
    return trained("clips matrices", *args)


@fitting.mistake("The learning rate falls too fast. Print it at every step.")
def schedule_by_batch(*args: Any) -> State:
    return trained("hurries", *args)


stopping = Exercise("fit_best", LECTURE + "Checkpoints", **OPTIONS)


def run_with(bug: str, state: State, batches: list[Any], dev: Any, *settings: Any) -> Any:
    epochs, lr, momentum = settings
    held, curve, velocity = tensors(state), [], {}
    learned = [p for p in held.values() if p.requires_grad]
    for epoch in range(epochs):
        velocity = {} if bug == "restarts" else velocity
        for X, y in batches:
            loss = cross_entropy(logits_of(held, X, bug != "mode" or not epoch), torch.tensor(y))
            for p, grad in zip(learned, torch.autograd.grad(loss, learned), strict=True):
                velocity[p] = momentum * velocity.get(p, 0) + grad
                p.data -= lr * velocity[p]
        curve.append(cross_entropy(logits_of(held, dev[0], False), torch.tensor(dev[1])).item())
        if bug == "alias" or curve[-1] == min(curve[-2:] if bug == "previous" else curve):
            kept = {name: p.detach().numpy().copy() for name, p in held.items()}
    if bug == "buffers":
        kept |= {name: p.numpy() for name, p in held.items() if not p.requires_grad}
    return kept, curve


def run_where(draw: Draw, epochs: int, momentum: float, suits: Callable[[Array], bool]) -> Case:
    """Draws runs until the curve of dev losses has the shape that a property needs."""
    while True:
        args = new_state(draw), [examples(draw, 8), examples(draw, 6)], examples(draw, 6)
        curve = np.array(run_with("", *args, epochs, 0.2, momentum)[1])
        if suits(curve) and np.diff(np.sort(curve)).min() > 0.002:
            return Case(*args, epochs, 0.2, momentum)


def best_at(epoch: int, curve: Array) -> bool:
    return curve.argmin() == epoch


@stopping.holds("Trains as it should after the first epoch, with no momentum", points=1)
def later_epochs(draw: Draw) -> Iterator[Case]:
    case = run_where(draw, 3, 0.0, partial(best_at, 2))
    yield case.expect("the losses", RESULT[1], **CLOSE).expect("the state", RESULT[0], **CLOSE)


@stopping.holds("Does so with momentum too", points=1)
def with_momentum(draw: Draw) -> Iterator[Case]:
    yield run_where(draw, 3, 0.8, partial(best_at, 2)).expect("the losses", RESULT[1], **CLOSE)


@stopping.holds("Returns the state of the first epoch, if that was the best", points=1)
def best_first(draw: Draw) -> Iterator[Case]:
    case = run_where(draw, 2, 0.0, partial(best_at, 0))
    yield case.expect("the state", RESULT[0], **CLOSE)
    yield Case(*case.args[:3], 1, *case.args[4:]).expect(**CLOSE)


@stopping.holds("Returns the best state of a curve that falls, rises and falls again", points=1)
def best_between(draw: Draw) -> Iterator[Case]:
    case = run_where(draw, 5, 0.9, lambda curve: 0 < curve.argmin() < 3 and curve[4] < curve[3])
    yield case.expect("the state", RESULT[0], **CLOSE)


@stopping.mistake("From the second epoch on, batch norm acts as it does at test time.")
def stays_in_evaluation_mode(*args: Any) -> Any:
    return run_with("mode", *args)


@stopping.mistake("The velocity starts from zero in every epoch. Where is it kept?")
def new_optimizer_each_epoch(*args: Any) -> Any:
    return run_with("restarts", *args)


@stopping.mistake("You return the best epoch's parameters with the last one's running statistics.")
def keeps_only_parameters(*args: Any) -> Any:
    return run_with("buffers", *args)


@stopping.mistake("You return the last state, whichever was best. Does `best` go on training?")
def best_is_not_a_copy(*args: Any) -> Any:
    return run_with("alias", *args)


@stopping.mistake(
    "You keep a state that beats the epoch before it. It must beat all earlier epochs."
)
def compares_with_the_last_epoch(*args: Any) -> Any:
    return run_with("previous", *args)

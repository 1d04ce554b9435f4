"""The questions on PyTorch, answered by running their code."""

import torch
from torch import nn

from goodfit.questions.bank import pytorch
from tests.questions.reading import code, near
from tests.questions.solving import solved_by


def run(question, **given):
    exec(code(question.prompt), names := {"torch": torch, "nn": nn, **given})
    return names


def weight_at_the_end(question):
    return near(run(question)["w"].item(), 0.0051)


def largest_output(question):
    return near(run(question)["out"].max().item(), 0.051)


def loss_of_a_model_that_is_sure_and_right(question):
    X, y = torch.randn(4, 40), torch.zeros(4, dtype=int)
    names = run(question, X=X, y=y)
    with torch.no_grad():
        names["model"][-2].bias[0] = 100
    return near(eval(code(question.prompt).split("loss = ")[1], names).item(), 0.0051)


def count_of_parameters(question):
    return near(sum(p.numel() for p in run(question)["layer"].parameters()))


test_solved = solved_by(
    {
        pytorch.weight_after_a_loop: weight_at_the_end,
        pytorch.output_of_dropout: largest_output,
        pytorch.floor_of_the_loss: loss_of_a_model_that_is_sure_and_right,
        pytorch.parameters_of_a_convolution: count_of_parameters,
    }
)

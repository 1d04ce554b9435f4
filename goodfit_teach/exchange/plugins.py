"""Plugs this exchange into nbgrader."""

from traitlets.config import Config

RELEASE_FEEDBACK = "goodfit_teach.exchange.feedback.ReleaseFeedback"


def use_exchange(c: Config) -> None:
    # As import strings, so that reading the configuration stays quick.
    package = "goodfit_teach.exchange"
    c.ExchangeFactory.exchange = f"{package}.base.Exchange"
    c.ExchangeFactory.release_assignment = f"{package}.release.ReleaseAssignment"
    c.ExchangeFactory.list = f"{package}.fetch.List"
    c.ExchangeFactory.fetch_assignment = f"{package}.fetch.FetchAssignment"
    c.ExchangeFactory.submit = f"{package}.submit.Submit"
    c.ExchangeFactory.collect = f"{package}.collect.Collect"
    c.ExchangeFactory.release_feedback = RELEASE_FEEDBACK
    c.ExchangeFactory.fetch_feedback = f"{package}.fetch.FetchFeedback"

"""Spending the retry budgets."""

from collections import Counter

from skillfolio.contracts.failures import POLICIES, Failure


class RetryBudget:
    """What one stage has left in one run."""

    def __init__(self) -> None:
        self._failures: Counter[Failure] = Counter()

    def allows_retry_after(self, failure: Failure) -> bool:
        self._failures[failure] += 1
        return self._failures[failure] <= POLICIES[failure].retries

"""Worker processes and their retry budgets."""

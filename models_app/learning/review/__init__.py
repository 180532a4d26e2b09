"""Label review: a job finds gold labels that may be wrong, and a lead keeps or corrects each."""

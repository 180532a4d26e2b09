"""The installation's causal model, extraction runs, edge review and corrections. The methods are in ml/causal."""

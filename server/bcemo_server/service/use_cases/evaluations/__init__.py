"""The use cases of EvaluationService."""

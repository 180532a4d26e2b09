"""Having a language model read the sentences of a project. `ml.language_model` has the client and the prompt."""

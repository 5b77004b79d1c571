"""A pool of models that is trained and scored in process, with no Java."""

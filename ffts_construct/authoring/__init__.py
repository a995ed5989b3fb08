"""Ways to write a task: the builder, strided views and the text form."""

"""The findings in words. Each function with `@wording` in this folder gives one type's message."""

"""The findings: what a reader should know before trusting the numbers.

Each is a subclass of `Finding` in a file of this folder. It holds a code and values, and its
sentence is made in render/prose/findings/.
"""

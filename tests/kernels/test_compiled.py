from riskwright.kernels.compiled import compiled


def test_code_runs_where_numba_has_nowhere_to_keep_its_cache():
    """numba fails in one way for a read-only install with no home, and for code with no file."""
    names = {}
    exec("def double(x): return 2 * x", names)
    assert compiled(names["double"])(4) == 8

"""How well predicted risks agree with observed risks."""

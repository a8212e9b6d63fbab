# `precise`, and a term from conf/my_terms.py.
defaults: [precise, _self_]

terms:
  climb_penalty: {function: my_terms.climb_m_s, weight: 0.3}

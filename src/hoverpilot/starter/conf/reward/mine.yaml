# `balanced`, and a term from conf/my_terms.py.
defaults: [balanced, _self_]

terms:
  climb_penalty: {function: my_terms.climb_m_s, weight: 0.3}

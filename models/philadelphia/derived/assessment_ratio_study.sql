-- One row per scope, valuer and price decile, and one with a null decile for the whole.
{{ ratio_study(ref('held_out_assessments')) }}

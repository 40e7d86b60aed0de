-- One row per bin of the model's values.
{{ value_bins(ref('current_assessments')) }}

-- One row per tax year and bin of the city's values.
{{ value_bins(ref('tax_year_assessments'), per='tax_year') }}

-- One row: the dashboard's headline figures, the breaks of its colours, and its bounds in EPSG:4326.
with figures as (
    select
        count(*)::integer as properties,
        count(current_assessed_value)::integer as valued,
        percentile_disc(0.5) within group (order by current_assessed_value) as median_value,
        percentile_disc(0.5) within group (order by tax_year_assessed_value)
            filter (where current_assessed_value is not null) as median_tax_year_value,
        percentile_disc(0.5) within group (order by change) as median_change,
        percentile_disc(array[0.1, 0.25, 0.42, 0.58, 0.75, 0.9])
            within group (order by coalesce(current_assessed_value, tax_year_assessed_value)) as value_breaks,
        st_extent(geog::geometry) as box
    from {{ ref('property_tile_info') }}
)

select
    properties,
    valued,
    median_value,
    median_tax_year_value,
    median_change,
    value_breaks,
    (select max(tax_year) from {{ ref('tax_year_assessment_bins') }}) as tax_year,
    (select max(valued_on) from {{ ref('current_assessments') }}) as valued_on,
    -- The sample publisher says so in every row, so this follows the data wherever it is built.
    exists (select from {{ ref('opa_properties') }} where beginning_point = 'Generated sample data.') as is_sample,
    st_xmin(box) as west,
    st_ymin(box) as south,
    st_xmax(box) as east,
    st_ymax(box) as north
from figures

-- One row per property, for its panel. The page searches the exported file by halves, so the order matters.
with inputs as (select * from {{ ref('assessment_inputs') }}),

assessments as (select * from {{ ref('current_assessments') }}),

tiles as (select * from {{ ref('property_tile_info') }}),

histories as (
    select property_id, array_agg(array[tax_year, assessed_value] order by tax_year) as history
    from {{ ref('tax_year_assessments') }}
    where assessed_value is not null
    group by property_id
)

select
    inputs.property_id as key,
    inputs.address,
    inputs.category,
    inputs.total_livable_area::float8 as livable_area,
    inputs.year_built::float8 as year_built,
    case when inputs.sale_date <= inputs.loaded_on then inputs.sale_date end as sale_date,
    inputs.sale_price::float8 as sale_price,
    assessments.assessed_value as value,
    assessments.assessed_value_low as low,
    assessments.assessed_value_high as high,
    assessments.unvalued_reason,
    tiles.change,
    to_jsonb(histories.history) as history,
    st_centroid(tiles.geog::geometry) as centre
from inputs
inner join assessments on assessments.property_id = inputs.property_id
inner join tiles on tiles.property_id = inputs.property_id
left join histories on histories.property_id = inputs.property_id
order by inputs.property_id collate "C"

{# Each bin starts where the last one ends and counts just the values within it, and no value is outside them all. #}
{% test bins_partition(model, values_of, per="0::integer") %}
with bins as (
    select
        {{ per }} as series,
        lower_bound,
        upper_bound,
        property_count,
        lag(upper_bound) over (partition by {{ per }} order by lower_bound) as previous_bound
    from {{ model }}
),

amounts as (
    select {{ per }} as series, assessed_value from {{ values_of }} where assessed_value is not null
),

edges as (select series, array_agg(lower_bound::numeric order by lower_bound) as bounds from bins group by series),

recounted as (
    select
        series,
        edges.bounds[width_bucket(amounts.assessed_value::numeric, edges.bounds)] as lower_bound,
        count(*) as found,
        max(amounts.assessed_value) as highest
    from amounts
    left join edges using (series)
    group by series, lower_bound
)

select series, lower_bound, bins.upper_bound, bins.property_count, recounted.found
from bins
full join recounted using (series, lower_bound)
where bins.previous_bound <> lower_bound
    or bins.upper_bound <= lower_bound
    or recounted.highest >= bins.upper_bound
    or bins.property_count is distinct from coalesce(recounted.found, 0)
{% endtest %}

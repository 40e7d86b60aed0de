{#
    Counts `assessed_value` in bins that hold their lower bound and not their upper one. Empty bins are kept.
    The last bin takes all that is above the others, so a few towers do not flatten the chart.
#}
{% macro value_bins(relation, per=none) %}
{%- set width, last = 25000, 40 %}
with counts as (
    select
        {{ per or 0 }} as series,
        least(floor(assessed_value / {{ width }}), {{ last }})::integer as bin,
        count(*) as property_count,
        max(assessed_value) as highest
    from {{ relation }}
    where assessed_value is not null
    group by series, bin
),

bins as (
    select series, bin
    from (select distinct series from counts) as all_series
    cross join generate_series(0, {{ last }}) as bin
)

select
    {%- if per %}
    series as {{ per }},
    {%- endif %}
    bin::bigint * {{ width }} as lower_bound,
    (greatest(bin, floor(counts.highest / {{ width }}))::bigint + 1) * {{ width }} as upper_bound,
    coalesce(counts.property_count, 0)::integer as property_count
from bins
left join counts using (series, bin)
order by series, bin
{% endmacro %}

-- One row per comparable field of a county: how the parcels that both sides have compare in it.
{%- set fields = comparable_fields(item) %}
with reconciliation as (select * from {{ ref('int_parcel_reconciliation__' ~ item) }}),

patterns as (
    select {{ fields | join('_status, ') }}_status, count(*) as parcels
    from reconciliation
    where status in ('both_match', 'both_differ')
    group by {{ fields | join('_status, ') }}_status
)

{% for name, field in fields.items() %}
select
    '{{ county_block(item).fips }}'::text as county_fips,
    '{{ name }}'::text as field_name,
    {{ sql_text(field.label) }} as label,
    '{{ field.comparison }}'::text as comparison,
    {{ sql_text(field.meaning) }} as meaning,
    {%- for status in ['agree', 'disagree', 'drift', 'incomparable', 'ours_absent', 'theirs_absent', 'both_null'] %}
    coalesce(sum(parcels) filter (where {{ name }}_status = '{{ status }}'), 0)::integer as {{ status }},
    {%- endfor %}
    coalesce(sum(parcels), 0)::integer as parcels_in_both
from patterns
{{ 'union all' if not loop.last }}
{%- endfor %}

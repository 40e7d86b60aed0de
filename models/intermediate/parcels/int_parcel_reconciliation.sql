-- One row per parcel id that the county or the state has, and one per state row without an id.
-- "Ours" is the county's side. Records that share an id count as one: values are summed, and other fields take the least.
{%- set fields = {} %}
{%- for name, field in comparable_fields(item).items() %}
    {%- do fields.update({name: {
        'compare': field.type,
        'merge': field.get('merge', 'min'),
        'drift': field.comparison == 'drift',
        'incomparable': field.comparison == 'incomparable',
    }}) %}
{%- endfor %}
with reconciled as (
    {{ reconcile(
        ref('int_parcels__' ~ item),
        ref('int_state_parcels__' ~ item),
        key='parcel_uid',
        merge='min',
        fields=fields
    ) }}
)

select
    '{{ county_block(item).fips }}'::text as county_fips,
    parcel_uid,
    status,
    coalesce(drifts > 0, false) as value_drift,
    ours_rows,
    theirs_rows,
    {%- for name in fields %}
    {{ name }}_status,
    ours_{{ name }},
    theirs_{{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from reconciled

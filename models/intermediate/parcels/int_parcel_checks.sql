-- One row per check of a county: how many things it flagged, of how many that it checked.
with records as (select * from {{ ref('int_parcel_records__' ~ item) }}),

parcels as (select * from {{ ref('int_parcels__' ~ item) }}),

overlaps_found as (select * from {{ ref('int_parcel_overlaps__' ~ item) }}),

reconciliation as not materialized (select * from {{ ref('int_parcel_reconciliation__' ~ item) }}),

state_parcels as (select * from {{ ref('int_state_parcels__' ~ item) }}),

row_totals as (
    select
        {%- for name in rejection_rules() %}
        count(*) filter (where rejection_reason = '{{ name }}') as {{ name }},
        {%- endfor %}
        count(rejection_reason) as quarantined,
        sum(repaired_row_count) as repaired,
        sum(source_record_count - 1) as merged,
        sum(source_record_count) as source_rows
    from records
),

record_totals as (
    select
        {%- for name in flag_rules() %}
        count(*) filter (where {{ name }}) as {{ name }},
        {%- endfor %}
        count(*) filter (where land_use_method = 'unmapped') as unmapped,
        count(*) as published
    from parcels
),

overlap_totals as (
    select
        count(*) filter (where overlap_class = 'encroachment') as encroachments,
        count(*) filter (where overlap_class = 'coincident') as coincident,
        count(*) filter (where overlap_class = 'unflagged_coincident') as unflagged
    from overlaps_found
),

status_totals as (
    select
        count(*) filter (where status = 'both_match') as both_match,
        count(*) filter (where status = 'both_differ') as both_differ,
        count(*) filter (where status = 'ours_only') as ours_only,
        count(*) filter (where status = 'theirs_only') as theirs_only,
        count(*) filter (where status = 'theirs_unidentified') as unidentified,
        count(*) filter (where value_drift) as drifted,
        count(*) as reconciled
    from reconciliation
),

state_duplicates as (
    select
        count(distinct row(state_parcels.situs_address, state_parcels.sub_address)) < count(*) as has_twins
    from state_parcels
    inner join reconciliation on reconciliation.parcel_uid = state_parcels.parcel_uid
    where reconciliation.theirs_rows > 1
    group by state_parcels.parcel_uid
),

duplicate_totals as (
    select count(*) filter (where has_twins) as indistinguishable, count(*) as repeated_ids
    from state_duplicates
)

select
    '{{ county_block(item).fips }}'::text as county_fips,
    checks.check_group,
    checks.check_name,
    checks.label,
    coalesce(checks.flagged, 0)::integer as flagged,
    coalesce(checks.checked, 0)::integer as checked
from row_totals, record_totals, overlap_totals, status_totals, duplicate_totals,
    lateral (values
        ('conformance', 'geometry_repaired', 'Invalid shape repaired', repaired, source_rows),
        ('conformance', 'rows_merged', 'Row merged into another with its record key', merged, source_rows),
        ('conformance', 'quarantined', 'Quarantined', quarantined, source_rows),
        {%- for name, rule in rejection_rules().items() %}
        ('conformance', '{{ name }}', {{ sql_text('Quarantined: ' ~ rule.label | lower) }}, {{ name }}, source_rows),
        {%- endfor %}
        {%- for name, rule in flag_rules().items() %}
        ('conformance', '{{ name }}', {{ sql_text(rule.label) }}, {{ name }}, published),
        {%- endfor %}
        ('conformance', 'land_use_unmapped', 'Land use with no state code', unmapped, published),
        ('overlap', 'encroachment', 'Encroaching pair', encroachments, published),
        ('overlap', 'coincident', 'Coincident pair, one marked as stacked', coincident, published),
        ('overlap', 'unflagged_coincident', 'Coincident pair, neither marked as stacked', unflagged, published),
        ('reconciliation', 'both_match', 'Agrees with the state', both_match, reconciled),
        ('reconciliation', 'both_differ', 'Differs from the state', both_differ, reconciled),
        ('reconciliation', 'ours_only', 'Missing from the state''s layer', ours_only, reconciled),
        ('reconciliation', 'theirs_only', 'Only in the state''s layer', theirs_only, reconciled),
        ('reconciliation', 'theirs_unidentified', 'State row with no id', unidentified, reconciled),
        ('reconciliation', 'value_drift', 'Value changed since the state''s copy', drifted, both_match + both_differ),
        ('answer_key', 'indistinguishable_duplicates', 'Repeated id whose rows cannot be told apart', indistinguishable, repeated_ids)
    ) as checks (check_group, check_name, label, flagged, checked)

-- One row per finding in a county. geom is in EPSG:4326, and null where the publisher gave no area.
with records as not materialized (select * from {{ ref('int_parcel_records__' ~ item) }}),

overlaps_found as (select * from {{ ref('int_parcel_overlaps__' ~ item) }}),

reconciliation as not materialized (select * from {{ ref('int_parcel_reconciliation__' ~ item) }}),

state_parcels as not materialized (select * from {{ ref('int_state_parcels__' ~ item) }}),

quarantined as (select * from records where rejection_reason is not null),

differences as (
    select
        parcel_uid,
        status,
        concat_ws(
            ' '
            {%- for name, field in comparable_fields().items() %},
            case when {{ name }}_status = 'disagree' then
                {{ sql_text(field.label) }} || ': the county has "' || ours_{{ name }} || '", the state "' || theirs_{{ name }} || '".'
            end
            {%- endfor %}
        ) as detail
    from reconciliation
    where status in ('both_differ', 'ours_only')
),

rejected_ids as (select parcel_uid, min(rejection_reason) as rejection_reason from quarantined group by parcel_uid),

findings as (
    select
        overlap_class as finding_kind,
        parcel_uid,
        other_parcel_uid,
        null::bigint as source_row_id,
        situs_address as address,
        'Shares ' || round(overlap_sqft::numeric) || ' sq ft with ' || other_parcel_uid || ', which is '
            || round(100 * overlap_ratio::numeric, 1) || '% of the smaller parcel.' as detail,
        overlap_ratio,
        'county' as geom_source,
        geom
    from overlaps_found
    where overlap_class <> 'coincident'

    union all
    select
        'quarantined', parcel_uid, null, source_row_id, situs_address,
        {{ rejection_label('rejection_reason') }} || '.',
        null, 'county', geom
    from quarantined

    union all
    select
        case differences.status when 'both_differ' then 'attribute_difference' else 'ours_only' end,
        differences.parcel_uid, null, min(records.source_row_id), min(records.situs_address),
        case differences.status
            when 'both_differ' then differences.detail
            else 'The county publishes this parcel, and the state''s layer has no row with its id.'
        end,
        null, 'county', st_union(records.geom)
    from differences
    inner join records on records.parcel_uid = differences.parcel_uid and records.rejection_reason is null
    group by differences.parcel_uid, differences.status, differences.detail

    union all
    select
        'theirs_only', reconciliation.parcel_uid, null, min(state_parcels.source_row_id), min(state_parcels.situs_address),
        coalesce(
            'The county''s row is quarantined. ' || {{ rejection_label('rejected_ids.rejection_reason') }} || '.',
            'The state has this parcel, and the county publishes no row with its id.'
        ),
        null, 'state', st_union({{ polygons_of('st_makevalid(state_parcels.geom)') }})
    from reconciliation
    inner join state_parcels on state_parcels.parcel_uid = reconciliation.parcel_uid
    left join rejected_ids on rejected_ids.parcel_uid = reconciliation.parcel_uid
    where reconciliation.status = 'theirs_only'
    group by reconciliation.parcel_uid, rejected_ids.rejection_reason

    union all
    select
        'theirs_unidentified', null, null, source_row_id, situs_address,
        'The state''s row has no parcel id, so it cannot be matched.',
        null, 'state', {{ polygons_of('st_makevalid(geom)') }}
    from state_parcels
    where parcel_uid is null
),

-- The tolerance is a foot at most and shrinks with the shape, so that a sliver keeps its outline.
simplified as (
    select *, st_simplifypreservetopology(geom, least(1, 0.1 * st_area(geom) / nullif(st_perimeter(geom), 0))) as outline
    from findings
),

drawn as (select *, {{ polygons_of('st_makevalid(st_transform(outline, 4326))') }} as shape from simplified offset '0')

select
    '{{ county_block(item).fips }}-'
        || row_number() over (order by finding_kind, parcel_uid, other_parcel_uid, source_row_id, detail) as finding_id,
    finding_kind,
    '{{ county_block(item).fips }}'::text as county_fips,
    parcel_uid,
    other_parcel_uid,
    source_row_id,
    address,
    detail,
    nullif(st_area(geom), 0) as area_sqft,
    overlap_ratio,
    geom_source,
    (case when not st_isempty(shape) then shape end)::geometry(MultiPolygon, 4326) as geom
from drawn

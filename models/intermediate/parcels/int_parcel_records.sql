-- One row per record of a county, or per quarantined row, which has a rejection_reason. In the parcels' SRID.
with staged as (select * from {{ ref('stg_parcels__' ~ item) }}),

-- Each offset keeps Postgres from working a shape out again wherever a later step names it.
-- In quotes it is a constant from the start, so parallel workers may still take the steps above it.
projected as (select * from staged offset '0'),

inspected as (select *, (st_isvaliddetail(geom)).reason as invalid_reason from projected offset '0'),

repaired as (
    select
        county_fips,
        parcel_uid,
        record_key_uid,
        {{ parcel_fields() | join(',\n        ') }},
        source_srid,
        invalid_reason,
        coalesce(not st_isempty(geom), false) as has_geometry,
        {{ polygons_of('case when invalid_reason is null then geom else st_makevalid(geom) end') }} as geom
    from inspected
    offset '0'
),

validated as materialized (
    select
        *,
        case
            {%- for name, rule in rejection_rules().items() %}
            when {{ rule.when }} then '{{ name }}'
            {%- endfor %}
        end as rejection_reason
    from repaired
),

-- Few ids repeat, so only their rows are grouped. Quarantined rows are never merged.
repeated as (
    select
        parcel_uid,
        min(record_key_uid collate "C") <> max(record_key_uid collate "C") as shares_parcel_uid
    from validated
    where rejection_reason is null
    group by parcel_uid
    having count(*) > 1
),

records as (
    select
        county_fips,
        parcel_uid,
        record_key_uid,
        {{ parcel_fields() | join(',\n        ') }},
        source_srid,
        invalid_reason,
        rejection_reason,
        1 as source_record_count,
        (invalid_reason is not null and not st_isempty(geom))::integer as repaired_row_count,
        false as shares_parcel_uid,
        case when not st_isempty(geom) then geom end as geom
    from validated
    where not exists (
        select from repeated
        where repeated.parcel_uid = validated.parcel_uid and validated.rejection_reason is null
    )
    union all
    select
        county_fips,
        parcel_uid,
        record_key_uid,
        {%- for name, field in parcel_fields().items() %}
        {{ field.merge }}({{ name }})::{{ field.type }},
        {%- endfor %}
        min(source_srid),
        min(invalid_reason),
        null,
        count(*)::integer,
        count(invalid_reason)::integer,
        shares_parcel_uid,
        st_multi(st_union(geom))
    from validated
    inner join repeated using (parcel_uid)
    where rejection_reason is null
    group by county_fips, parcel_uid, record_key_uid, shares_parcel_uid
),

measured as (select *, st_area(geom) as area_sqft from records offset '0')

select
    county_fips,
    parcel_uid,
    record_key_uid,
    {{ parcel_fields() | join(',\n    ') }},
    {{ zip5('situs_zip') }} as situs_zip5,
    {{ zip4('situs_zip') }} as situs_zip4,
    source_srid,
    source_record_count,
    repaired_row_count,
    invalid_reason,
    rejection_reason,
    {%- for name, rule in flag_rules().items() %}
    coalesce({{ rule.when }}, false) as {{ name }},
    {%- endfor %}
    area_sqft,
    {{ parcel_geometry('geom') }} as geom
from measured

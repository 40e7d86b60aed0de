{# Each pair against the two records that it names. #}
{% test overlap_invariants(model, records) %}
{%- set rules = overlap_rules() %}
with records as not materialized (select * from {{ records }} where rejection_reason is null),

pairs as (
    select *, count(*) over (partition by record_key_uid, other_record_key_uid) as times_listed from {{ model }}
),

judged as (
    select
        pairs.record_key_uid,
        pairs.other_record_key_uid,
        case
            when a.parcel_uid is null or b.parcel_uid is null then 'names a record that is not published'
            when a.parcel_uid >= b.parcel_uid collate "C" then 'is one parcel, or out of order'
            when pairs.times_listed > 1 then 'is listed twice'
            when a.is_stacked and b.is_stacked then 'is stacked on both sides'
            when pairs.overlap_sqft <= {{ rules.min_sqft }} then 'shares too little to count'
            when pairs.overlap_sqft > 1.0001 * least(a.area_sqft, b.area_sqft) then 'shares more than the smaller record'
            when abs(pairs.overlap_ratio - pairs.overlap_sqft / least(a.area_sqft, b.area_sqft)) > 0.0001
                then 'has a ratio that its areas do not give'
            when (pairs.overlap_class = 'encroachment') <> (pairs.overlap_ratio < {{ rules.coincident_ratio }})
                then 'has a class that its ratio does not give'
            when pairs.overlap_class <> 'encroachment' and (pairs.overlap_class = 'coincident') <> (a.is_stacked or b.is_stacked)
                then 'has a class that its stacking does not give'
        end as fault
    from pairs
    left join records as a on a.parcel_uid = pairs.parcel_uid and a.record_key_uid = pairs.record_key_uid
    left join records as b on b.parcel_uid = pairs.other_parcel_uid and b.record_key_uid = pairs.other_record_key_uid
)

select record_key_uid, other_record_key_uid, fault from judged where fault is not null
{% endtest %}

-- One row per property. `geog` is its parcel, or its point if it has none, as condominium units do not.
with inputs as (select * from {{ ref('assessment_inputs') }}),

assessments as (select * from {{ ref('current_assessments') }}),

history as (select * from {{ ref('tax_year_assessments') }}),

parcels as (
    select property_id, st_union(st_collectionextract(st_makevalid(st_transform(st_force2d(geom), 4326)), 3)) as geom
    from {{ ref('pwd_parcels') }}
    where property_id is not null and not st_isempty(geom)
    group by property_id
),

latest as (select * from history where tax_year = (select max(tax_year) from history))

select
    inputs.property_id,
    inputs.address,
    case
        when not st_isempty(parcels.geom) then parcels.geom
        else st_setsrid(st_makepoint(inputs.longitude, inputs.latitude), 4326)
    end::geography(geometry, 4326) as geog,
    assessments.assessed_value as current_assessed_value,
    latest.assessed_value as tax_year_assessed_value,
    round(assessments.assessed_value::numeric / nullif(latest.assessed_value, 0) - 1, 3)::float8 as change
from inputs
inner join assessments on assessments.property_id = inputs.property_id
left join parcels on parcels.property_id = inputs.property_id
left join latest on latest.property_id = inputs.property_id

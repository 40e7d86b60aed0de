{{ config(spatial_index=false) }}

-- One row per side of a street that has house numbers, in a city or village of the metro area. Lines are in EPSG:4269.
with edges as (
    select *, {{ standard_street('fullname') }} as street
    from {{ ref('stg_tiger__cook_edges') }}
    where
        coalesce(lfromadd, rfromadd) is not null
        and st_intersects(geom, st_transform({{ chicago_bounds('metro') }}, 4269))
),

faces as (select * from {{ ref('stg_tiger__cook_faces') }}),

places as (select * from {{ ref('stg_tiger__illinois_places') }})

select
    edges.vintage,
    edges.statefp,
    edges.tlid,
    sides.side,
    sides.tfid,
    edges.street,
    sides.from_number,
    sides.to_number,
    sides.zip,
    places.placefp,
    upper(places.name) as place,
    edges.geom
from edges
cross join lateral (
    values
    ('L', edges.tfidl, edges.lfromadd, edges.ltoadd, edges.zipl),
    ('R', edges.tfidr, edges.rfromadd, edges.rtoadd, edges.zipr)
) as sides (side, tfid, from_number, to_number, zip)
inner join faces on faces.tfid = sides.tfid
inner join places on places.statefp = edges.statefp and places.placefp = faces.placefp
where edges.street is not null and sides.from_number ~ '^\d{1,6}$' and sides.to_number ~ '^\d{1,6}$'

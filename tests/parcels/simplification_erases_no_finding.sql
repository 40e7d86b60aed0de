-- area_sqft is measured before simplifying, so whatever has one must still have a shape.
select finding_id, area_sqft
from {{ ref('parcel_findings') }}
where area_sqft is not null and coalesce(st_isempty(geom), true)

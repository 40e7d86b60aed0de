-- One row per parcel, as published. A parcel may have no property_id, or share one.
select {{ property_id('brt_id') }} as property_id, parcels.*
from {{ source('philadelphia', 'pwd_parcels') }} as parcels

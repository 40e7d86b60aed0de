{{ conform_parcels('snohomish') }}
